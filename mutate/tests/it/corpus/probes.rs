// Code that probes must leave as it is. A line that ends in `// ran` or `// idle` must be seen to
// have run, or not to have.
// case temporaries 2015
fn tail() -> i32 {
    let _local = Noisy(1);
    Noisy(2).get() + Noisy(3).get()
}
fn run() {
    log(tail());
    let kept = &Noisy(4);
    let extended = if kept.get() > 0 { &Noisy(5) } else { &Noisy(6) };
    match Noisy(7).get() {
        7 if Noisy(8).get() > 0 && Noisy(9).get() > 0 => log(Noisy(10).get()),
        _ => log(0), // idle
    }
    if let 3 = Noisy(11).get() {
        log(0); // idle
    } else if let 12 = *Noisy(12).view() {
        log(extended.get()); // ran
    }
    let mut left = vec![1, 2];
    while let Some(n) = left.pop().map(Noisy).as_ref() {
        log(n.get()); // ran
    }
    log((|| Noisy(13).get())());
    log(line!());
}
// case exits 2015
fn parse(text: &str) -> Option<(u8, usize)> {
    let first = text
        .chars() // ran
        .next()? // ran
        .to_digit(10)? // ran
        .pow(2); // idle
    Some((first as u8, text.len())) // idle
}
fn panics(values: &[u8]) {
    let first = values[0]; // ran
    log(first); // idle
}
fn run() {
    log(parse("x"));
    log_panic(|| panics(&[]));
    let found = 'outer: loop {
        for n in 0.. {
            if n > 1 {
                break 'outer n; // ran
            }
        }
        log(0); // idle
    };
    let Some(_) = Some(found) else {
        return; // idle
    };
    log(found == 2 // ran
        || found == 3); // idle
    Some(1).unwrap_or_else(|| // ran
        2); // idle
}
// case patterns 2015
fn name(value: Result<String, String>) -> String {
    match value {
        Ok(text) // ran
        | Err(text) // idle
            if text.is_empty() => text,
        #[cfg(any())]
        Missing | Absent => 0,
        Ok(mut text) | Err(mut text) => { text.push('!'); text }
    }
}
fn run() {
    log(name(Ok("a".to_string())));
    log(matches!(3, n if n > 2 && n < 4));
    log(matches!(3, 4 if
        run_never())); // idle
}
fn run_never( // idle
    // no parameters
) -> bool { // idle
    true
}
// case constants 2015
const fn double(n: usize) -> usize {
    let mut sum = 0;
    while sum < 2 * n && n > 0 || n > 100 {
        sum += 1; // ran
    }
    sum
}
static NEXT: fn(u8) -> u8 = |n| {
    n + 1 // ran
};
fn table() -> &'static [i32] {
    &[1 + 2, -3]
}
fn configured() -> u8 {
    #![allow(unused)]
    //! An inner comment.
    log(1);
    #[cfg(all())]
    { 1 }
    #[cfg(any())]
    { absent() }
}
fn run() {
    log(([0; double(1)], double(2), NEXT(1), table(), configured()));
    let pick: fn(u8) -> u8 = |n| match n { 0 => 1, _ => 2 } + 1;
    let boxed: Box<dyn Fn(&str) -> &str> = Box::new(|text| &text[1..]);
    log((pick(0), boxed("ab")));
    if!(pick(1)>2&&true){log(0)}else if!false{log(1)}
}
// case macros 2015
macro_rules! show { ($e:expr) => { stringify!($e) }; }
macro_rules! twice { ($e:expr) => { $e + $e }; }
macro_rules! kind { () => { Option<u8> }; }
macro_rules! some { ($p:pat) => { Some($p) }; }
macro_rules! all { ($a:expr $(, $b:expr)*) => { if $a $(&& $b)* { 1 } else { 0 } }; }
macro_rules! tokens { ($($t:tt)*) => {{ log(0); $($t)* }}; }
#[macro_export]
macro_rules! or_leave {
    ($e:expr) => {
        match $e { // ran
            Some(value) => value, // ran
            None => return, // idle
        }
    };
}
macro_rules! getters {
    ($($(#[$m:meta])* $v:vis $name:ident => $body:block),*) => {$(
        $(#[$m])* $v fn $name<'a>(n: &'a u8) -> u8 {
            if *n > 1 $body else {
                0 // idle
            }
        }
    )*};
}
macro_rules! items { ($($item:item)*) => { $($item)* }; }
getters!(#[inline] pub one => { 1 }, two => { 2 });
items! {
    fn inside() -> u8 {
        3 // ran
    }
}
thread_local!(static LATE: u8 =
    inside()); // ran
fn run() {
    log(show!(if a && b { c } else { |d| e }));
    let value: kind!() = Some(twice!(if one(&2) > 0 {
        2 // ran
    } else {
        3 // idle
    }));
    let some!(n) = value else { return };
    log((or_leave!(value), all!(true, n > 1), tokens!(let x = two(&2); x + 1), LATE.with(|late| *late)));
    log_panic(|| assert!(n > 9 && [n].iter().all(|m| *m > 0)));
    log_panic(|| assert_eq!(n > 9 || n > 8, true, "{} {k}", n.pow(2), k = n));
    assert!(n > 0, "{}",
        n.pow(3)); // idle
    log(vec![
        format!("{:1$}", n, 3), // ran
    ]);
}
// case old_syntax 2015 only
trait Weigh { fn weigh(&self, i32, Vec<(u8, u8)>, ::std::num::Wrapping<u8>) -> i32 { 0 } }
fn load(text: &str, async: i32, adjust: &Fn(i32) -> i32) -> Result<i32, ::std::num::ParseIntError> {
    let dyn = try!(text.parse::<i32>());
    let await: Box<::std::ops::Fn() -> i32> = Box::new(|| 1);
    Ok(match dyn { 0...9 => adjust(dyn + async), _ => await() }) // idle
}
fn run() {
    log(load("x", 1, &|n| n));
}
// case futures 2018
async fn half(n: u8) -> Option<u8> {
    let _held = Noisy(1);
    if async { n % 2 == 0 }.await && n > 0 { Some(n / 2) } else { None }
}
fn send<T: Send>(value: T) -> T { value }
fn run() {
    log(block_on(send(async {
        half(half(6).await?) // ran
            .await? // ran
            .checked_add(1) // idle
    })));
}
// case chains 2024
fn run() {
    for value in [Some(1), Some(5), None] {
        if let Some(n) = value
            && Noisy(n).get() > 2 // ran
            && let 9 = n
            && n > 0 // idle
        {
            log(n); // idle
        }
    }
    log(String::from("a").as_str().len());
}
