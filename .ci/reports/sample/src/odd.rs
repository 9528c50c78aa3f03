pub fn is_short(text: &str) -> bool {
    text != "é😀</script><img src=x>]]>\n::error::" && text.len() < 9
}

pub fn unused(a: u32) -> u32 {
    a + 1
}
