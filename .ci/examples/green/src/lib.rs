pub mod parse;

pub fn is_leap(year: u32) -> bool {
    year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)
}

pub fn days_in(year: u32, month: u32) -> u32 {
    match month {
        2 if is_leap(year) => 29,
        2 => 28,
        4 | 6 | 9 | 11 => 30,
        _ => 31,
    }
}

/// The day of the year, and how many days come after it.
pub fn place_in_year(year: u32, month: u32, day: u32) -> (u32, u32) {
    let mut number = day;
    let mut length = 0;
    for other in 1..=12 {
        length += days_in(year, other);
        if other < month {
            number += days_in(year, other);
        }
    }
    (number, length.saturating_sub(number))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leap_years() {
        assert!(is_leap(2024) && !is_leap(2023) && !is_leap(1900));
    }

    #[test]
    fn month_lengths() {
        assert_eq!([1, 2, 4].map(|month| days_in(2024, month)), [31, 29, 30]);
    }

    #[test]
    fn numbers_days() {
        assert_eq!(place_in_year(2024, 3, 1).0, 61);
    }

    #[test]
    fn nothing_comes_after_new_years_eve() {
        assert_eq!(place_in_year(2023, 12, 31).1, 0);
    }

    #[test]
    fn parses_dates() {
        assert_eq!(parse::date("2024-02-29"), Some((2024, 2, 29)));
        assert_eq!(parse::date("2023-02-29"), None);
        assert_eq!(parse::date("2023-13-01"), None);
    }
}
