/// The year, month and day of a date such as `2024-02-29`.
pub fn date(text: &str) -> Option<(u32, u32, u32)> {
    let mut parts = text.trim().splitn(3, '-');
    let mut number = || parts.next()?.parse().ok();
    let (year, month, day) = (number()?, number()?, number()?);
    if month == 0 || month > 12 || day == 0 || day > crate::days_in(year, month) {
        return None;
    }
    Some((year, month, day))
}
