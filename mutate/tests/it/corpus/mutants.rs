// Code whose switched mutants must behave as their plain edits do.
// case regrouping 2015
fn run() {
    for &(a, b, c) in &[(29i32, 6, 4), (-7, 3, 5)] {
        log((a - b + c, a + b * c, a / b % c, a & b | c, a ^ b << c, -a.pow(2), a-*&b));
        let (p, q, r) = (a > b, b >= c, c == a);
        log((p || q && r, p && q || !r, (a as u8 > b as u8)));
    }
}
// case literals 2015
fn table() -> &'static [i32] { &[1 + 2, -3] }
fn run() {
    let letters = [65, 66].iter();
    log((table(), 65 as char, 0x1_0000_0000 as u64, -128i8, letters.count(), "a // b
        c"));
}
// case drop_order 2015
fn tail(n: i32) -> bool {
    let _local = Noisy(n);
    Noisy(n).get() < n
}
fn run() {
    let n = Noisy(6).get();
    log((Noisy(n).get() - Noisy(n).get(), tail(n)));
    log(*Noisy(n).view().min(&n));
    log(Noisy(n).get() >= n);
}
// case bodies 2015
use std::borrow::Cow;
struct Opaque<T>(T);
fn text(s: &str) -> Cow<'_, str> { Cow::Borrowed(s) }
fn opaque(n: u8) -> Opaque<u8> { Opaque(n) }
fn pair<'a, T>(items: &'a [T]) -> Option<(&'a T, bool)> { items.iter().zip(Some(true)).next() }
fn evens(items: &[u8]) -> impl Iterator<Item = u8> + '_ { items.iter().cloned().filter(|n| n.is_power_of_two()) }
fn rest(items: &[u8]) -> Option<impl Iterator<Item = u8> + '_> { let rest = items.split_first()?.1; Some(rest.iter().cloned()) }
fn each(n: Result<u8, ()>) -> Result<impl Iterator<Item = u8>, ()> { Ok(Some(n?).into_iter()) }
fn long(s: &str) -> Option<impl Iterator<Item = bool>> { Some(Some(s.trim().len() > 3).into_iter()) }
fn shown(n: u8) -> Option<impl std::fmt::Debug> { Some(n) }
fn unit(_held: Noisy) { log(()) }
fn run() {
    let n = b'a';
    log((text("a"), opaque(n).0, pair(&[n]), evens(b"@a").collect::<Vec<_>>(), unit(Noisy(n.into()))));
    log((rest(b"ab").map(Iterator::count), each(Ok(n)).map(Iterator::last), shown(n), long("abc").map(Iterator::last)));
}
// case arms_and_fields 2015
#[derive(Debug, Default)]
struct Point { x: u8, name: String }
fn run() {
    for value in vec![Some(String::new()), Some("a".to_string()), None] {
        match value {
            Some(ref text) if text.is_empty() => log(()),
            Some(name) => { log(Point { x: b'x', name, ..Point::default() }) }
            _ => log(value),
        }
    }
}
// case borrowing_arm 2015
fn inner(value: &mut Option<u8>) -> &mut u8 {
    match value {
        Some(n) => n,
        _ => panic!("{:?}", value),
    }
}
fn run() {
    log(inner(&mut Some(b'a')));
}
// case iteration 2015
fn run() {
    let (items, start, end) = (b"abcd", b"a".len(), b"abc".len());
    for n in (start..end).rev() {
        if n == end { continue; }
        log(&items[start..n]);
    }
    for item in items.iter().take(start) { log(item); break }
    log(items.iter().map(|item| item.count_ones()).skip(end).max());
}
// case sides 2015
fn join(ours: &str, theirs: &str) -> String { [ours, theirs].concat() }
fn run() {
    let (left, right) = (String::from("l"), String::from("r"));
    log(join(&left, &right));
    match left.chars().next() { Some(c) => log(c), None => {} }
    log(left);
    log(right);
}
// case statements 2015
fn run() {
    let (mut word, mut words, mut sum) = (String::new(), Vec::<String>::new(), b'a');
    for c in "ab".chars() {
        word.push(c);
        words.push(word);
        word = String::new();
        sum += c.len_utf8() as u8;
    }
    log((words, sum));
}
// case types 2015
use std::time::Duration;
fn run() {
    let (d, s) = (Duration::from_secs(b'a'.into()), String::from("a"));
    log((d + d, d / d.as_secs() as u32, s + "b"));
}
// case macros 2015
fn run() {
    let n = "abc".len();
    log((vec![n % n; n], format!("{}", n * n), matches!(n, m if m <= n)));
    log_panic(|| assert!(n != n));
}
// case chains 2024
fn run() {
    for value in [Some(true), Some(false)] {
        if let Some(truth) = value && !truth && value.is_some() { log(truth) }
    }
}
