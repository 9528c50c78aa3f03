macro_rules! declare {
    ($name:ident) => {
        pub mod $name;
    };
}

declare!(scale);
mod made;
include!(concat!(env!("OUT_DIR"), "/limit.rs"));

#[test]
fn generated() {
    assert_eq!(made::one() + LIMIT, 11);
}

#[test]
fn small() {
    assert_eq!(scale::grow(4), 8);
}

#[test]
fn large() {
    assert_eq!(scale::grow(40), 40);
}
