//! `data/verdicts.jsonl` holds outputs for all nine rules, each with its case and its verdict.

use mergelens_suite::{Case, Example, Merged, Output, Triple};
use serde_json::Value;

#[test]
fn every_vector_gets_its_case_and_verdict() {
    let vectors: Vec<&str> = include_str!("../data/verdicts.jsonl").lines().collect();
    assert_eq!(vectors.len(), 293);
    for line in vectors {
        let vector: Value = serde_json::from_str(line).unwrap();
        let text = |pointer| vector.pointer(pointer).unwrap().as_str().unwrap();
        let case = Case::new(text("/id").parse().unwrap());
        assert_eq!(
            *case.triple(),
            Triple::from(["/base", "/ours", "/theirs"].map(text)),
            "{line}"
        );
        let expected = Merged {
            conflicted: vector["expected"]["conflicted"] == true,
            ours: text("/expected/ours").into(),
            theirs: text("/expected/theirs").into(),
        };
        assert_eq!(case.expected(), Some(&expected), "{line}");
        let output = match vector["exit"].as_i64() {
            None => Output::Crash {
                signature: "crash".into(),
                message: "crash".into(),
            },
            Some(0) => Output::Clean(text("/output").into()),
            Some(_) => Output::Conflicts(text("/output").into()),
        };
        let verdict = case.judge(&output);
        assert_eq!(verdict.name(), text("/verdict"), "{line}");
        assert_eq!(
            verdict.reason().map(|reason| reason.name()),
            vector["reason"].as_str(),
            "{line}"
        );
        let drawn = Example::new(&case, &output).to_string();
        assert!(
            drawn.lines().all(|row| row.len() <= 76 && row.is_ascii()),
            "{drawn}"
        );
    }
}
