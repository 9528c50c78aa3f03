fn main() {
    let out = std::env::var("OUT_DIR").unwrap();
    std::fs::write(format!("{out}/limit.rs"), "pub const LIMIT: u32 = 10;").unwrap();
    std::fs::write("src/made.rs", "pub fn one() -> u32 { 1 }").unwrap();
    println!("cargo::rerun-if-changed=build.rs");
}
