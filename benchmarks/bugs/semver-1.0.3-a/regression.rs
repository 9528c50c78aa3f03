#[test]
fn version_is_padded_as_a_whole() {
    let version = semver::Version::new(4, 0, 12);
    assert_eq!(format!("[{:>8}]", version), "[  4.0.12]");
}
