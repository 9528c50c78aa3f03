#[test]
fn long_option_holds_no_short_flags() {
    let mut arguments = pico_args::Arguments::from_vec(vec!["--quiet".into()]);
    assert!(!arguments.contains("-t"));
    assert!(arguments.contains("--quiet"));
}
