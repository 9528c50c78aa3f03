extern crate shlex;

#[test]
fn braces_are_quoted() {
    assert_eq!(shlex::quote("a.{c,h}"), "\"a.{c,h}\"");
}
