//! Parses times and sizes on the command line.

use std::time::Duration;

/// Parses a number and one of `units`, and returns the number times that unit's scale. The result is at least 1.
fn quantity(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let (_, scale) = units.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit))?;
    Some(number.trim().parse::<f64>().ok()? * scale).filter(|amount| *amount >= 1.0 && *amount < u64::MAX as f64)
}

pub fn time(text: &str) -> Result<Duration, &'static str> {
    let units = [("us", 1e3), ("µs", 1e3), ("ms", 1e6), ("s", 1e9), ("m", 60e9), ("h", 3600e9)];
    let nanoseconds =
        quantity(text, &units).ok_or("expected a time with its unit, such as 500us, 200ms, 1.5s or 2m")?;
    Ok(Duration::from_nanos(nanoseconds.round() as u64))
}

pub fn size(text: &str) -> Result<usize, String> {
    /// A smaller number without a unit is refused. It probably means megabytes, as in node's options.
    const LEAST_WITHOUT_UNIT: f64 = (1 << 20) as f64;
    let bare = ["iB", "B", "b"].into_iter().find_map(|suffix| text.strip_suffix(suffix)).unwrap_or(text);
    let units = [("", 1.0), ("K", 1024.0), ("M", 1024f64.powi(2)), ("G", 1024f64.powi(3))];
    let bytes = quantity(bare, &units).ok_or("expected a size such as 512K, 64M or 2G")?;
    if bytes < LEAST_WITHOUT_UNIT && !text.contains(char::is_alphabetic) {
        return Err(format!("without a unit this means bytes; for megabytes, write {}M", text.trim()));
    }
    Ok(bytes as usize)
}
