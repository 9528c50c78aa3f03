//! Scripts as people write them.

use mergelens_scenario::Script;

use crate::{assert_passes, play};

const PLAIN: &str = r#"
@Actor:     CS; CC1; CC2; C1; C2; NW;
@Condition: ready { CS.start()#before(t0); CC1.start()#before(t0); CC2.start()#before(t0); NW.start()#before(t0); }
@Event:     C2.edit(S4).moveMouseOff(S4)#at(t1);
@Data:      t0 = 0; t1 = 900; (t2-t1): equal(pushTime+transferTime+processingTime);
            (t3-t2): between(pullTime, pullTime+1/pullRate);
@Timing:    during(from, to); at(time); before(time);
@Action:    push(); update(); display();

1. setup:   ready;
2. stimuli: C2.edit(S4)#during(t0, t1); C2.edit(S4).moveMouseOff(S4)#at(t1);
3. verify:  CC2.push(S4).start()#at(t1); CS.update(S4).done()#at(t2); CC1.display(S4).done()#at(t3);
"#;

#[track_caller]
fn parse(text: &str) -> Script {
    Script::parse(text).unwrap_or_else(|error| panic!("{error}"))
}

#[track_caller]
fn passes(text: &str) {
    let script = parse(text);
    assert_passes(&script, &play(&script));
    assert_eq!(parse(&script.to_string()), script);
}

#[test]
fn the_way_it_is_typed_does_not_matter() {
    passes(PLAIN);
    let subscript = |c| match c {
        '0'..='9' => char::from_u32(c as u32 - '0' as u32 + '₀' as u32).unwrap(),
        _ => c,
    };
    let variants = [
        PLAIN.replace('\n', "\r\n"),
        PLAIN.replace('\n', "\r"),
        format!("\u{feff}{PLAIN}"),
        PLAIN.chars().map(subscript).collect(),
        PLAIN
            .replace('(', " ( ")
            .replace('#', " # ")
            .replace('.', " . "),
        PLAIN.replace('#', "\n  #"),
        PLAIN.replace(' ', "\u{a0}").replace('-', "−"),
        PLAIN.replace(";\n", "\n"),
        PLAIN.replace(";\n", "; // why; @Data: \"\n# more\n/* and\nmore */"),
        PLAIN.replace('\n', " "),
        PLAIN.to_lowercase(),
        PLAIN
            .replace("pullTime", "pull_time")
            .replace("900", "900 ms"),
        PLAIN.replace("C2.edit(S4).moveMouseOff", "C2.moveMouseOff"),
    ];
    for variant in variants {
        assert_eq!(parse(&variant), parse(PLAIN), "{variant}");
    }
}

#[test]
fn times_change_without_the_steps() {
    passes(&PLAIN.replace(
        "t1 = 900;",
        "t1 = 2*(86400000+window)*365; pushTime = 7; pullRate = 0.001;",
    ));
}

#[test]
fn an_error_points_at_its_place() {
    let cases = [
        ("#at(t2)", "#at(t9)", (12, 66), "`t9` is not defined"),
        ("CC1.display", "CC1.dispaly", (12, 75), "found `dispaly`"),
        ("CC1.display", "CC3.display", (12, 71), "no collaborator 3"),
        (
            "CS.update(S4)",
            "CS.update(S0)",
            (12, 52),
            "sections go from",
        ),
        (
            "start()#at(t1);",
            "start()#at(t1)",
            (12, 41),
            "expected `;`",
        ),
        (
            "3. verify",
            "3. verfy",
            (12, 4),
            "`setup`, `stimuli` or `verify`",
        ),
        ("ready;", "steady;", (10, 13), "no condition `steady`"),
        (
            " C2.edit(S4).moveMouseOff(S4)#at(t1);\n3",
            "\n3",
            (11, 13),
            "never leaves S4",
        ),
        (
            "#during(t0, t1)",
            "#during(t1, t0)",
            (11, 36),
            "before it begins",
        ),
        (
            "#during(t0, t1)",
            "#during(t0, t3)",
            (11, 13),
            "needs an exact time",
        ),
        (
            "ready;",
            "CC2.stop()#at(5);",
            (11, 41),
            "a stopped client has no events",
        ),
        ("t0 = 0;", "t0 = 0; t0 = 1;", (5, 21), "defined twice"),
        (
            "t0 = 0;",
            "pushTme = 5;",
            (5, 13),
            "did you mean `pushTime`",
        ),
        ("t0 = 0;", "t0 = 0-1;", (5, 13), "comes to -1 ms"),
        (
            "t0 = 0;",
            "t0 = 99999999999999999999;",
            (5, 18),
            "whole number",
        ),
        ("t0 = 0;", "pullRate = 0;", (5, 24), "impossible"),
        ("t0 = 0;", "pullPhase(CC1) = 0;", (5, 13), "every client"),
        ("t0 = 0;", "pullRate(CC1) = 4;", (6, 49), "rates differ"),
        ("t0 = 0;", "policy(pend, pend) = swap;", (5, 19), "for ever"),
        (
            "t0 = 0;",
            &format!("t0 = {};", "(".repeat(100_000)),
            (5, 35),
            "nest",
        ),
        (
            "edit(S4)#during",
            "edit(S4, \"é)#during",
            (11, 25),
            "closing quote",
        ),
    ];
    for (right, wrong, place, message) in cases {
        let error = Script::parse(&PLAIN.replacen(right, wrong, 1)).unwrap_err();
        assert!(
            (error.line, error.column) == place && error.message.contains(message),
            "{error}"
        );
    }
}

#[test]
fn no_damage_makes_it_panic() {
    let source = PLAIN.replace("edit(S4)#", "edit(S₄, “é”)#");
    let mut readable = 0;
    for (at, c) in source.char_indices() {
        let (head, tail) = (&source[..at], &source[at + c.len_utf8()..]);
        for text in [
            head.to_owned(),
            format!("{head}{tail}"),
            format!("{head}{}{tail}", ["＃", ":", "9", "}", "@"][at % 5]),
        ] {
            if let Ok(script) = Script::parse(&text) {
                readable += 1;
                assert_eq!(parse(&script.to_string()), script, "{text}");
                assert!(play(&script).checked > 0 && !script.to_prose().is_empty());
            }
        }
    }
    assert!(readable > 100);
}

/// CC2 pulls at 450 and so displays C1's push at 490.
#[test]
fn a_region_includes_both_its_ends() {
    for (second, finding) in [(200, "True"), (489, "True"), (490, "True"), (491, "False")] {
        passes(&format!(
            "@Data: pullPhase = 450;
             stimuli: C2.edit(S1, 'b').moveMouseOff()#at({second}); C1.edit(S1, 'a').moveMouseOff()#at(200);
             verify: CS.update(S1).text('a')#at(300); CS.check().conflict{finding}()#at({second}+window);"
        ));
    }
}

#[test]
fn a_stale_edit_follows_the_rule() {
    for (rule, state) in [
        ("overwrite", "text('b').pendList()"),
        ("conflict", "text('a').pendList(C2)"),
    ] {
        passes(&format!(
            "@Data: pullPhase = 450; staleEdit = {rule};
             stimuli: C1.edit(S1, 'a').moveMouseOff()#at(0); C2.edit(S1, 'b').moveMouseOff()#during(490, 900);
             verify: CS.update(S1).{state}#at(1000);"
        ));
    }
}

/// C1's wait ends at 1000 + 2 × 100 + 500.
#[test]
fn a_vote_crosses_until_the_wait_ends() {
    for (second, outcome) in [
        (1600, "CS.update(S1).text('b').pendList()#at(1700)"),
        (
            1601,
            "CS.update(S1).text('b').pendList(C1)#at(1700); CS.check(S1).conflictFalse()#at(1701)",
        ),
    ] {
        passes(&format!(
            "setup: C1.edit(S1, 'a').moveMouseOff()#at(0); C2.edit(S1, 'b').moveMouseOff()#at(0);
             stimuli: C1.accept(S1)#at(1000); C2.reject(S1)#at({second});
             verify: {outcome};"
        ));
    }
}

#[test]
fn what_fails_is_retried_at_the_next_pull() {
    passes(
        "@Data: pullPhase = 0;
         stimuli: NW.stop()#during(0, 1200); C1.edit(S1, 'a').moveMouseOff()#at(10);
                  CS.update(S1).failed()#at(1200); CC2.display(S1).failed()#at(1200);
         verify: CC1.push(S1).failed()#at(10); CC1.push(S1).start()#at(1500);
                 CS.update(S1).failed()#at(1600); CS.update(S1).done()#at(2000);
                 CC2.display(S1).failed()#at(2040); CC2.display(S1).text('a')#at(2540);",
    );
}

#[test]
fn what_is_left_stopped_starts_at_the_end() {
    passes(
        "stimuli: CS.stop()#at(0); C1.edit(S1).moveMouseOff()#at(5); verify: CC1.push(S1).failed()#at(5); CS.update(S1);",
    );
}
