//! Shows progress: as a bar on a terminal, and in a log as a plain line now and then.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use indicatif::{HumanBytes, HumanDuration, ProgressBar, ProgressStyle};

const BAR: &str =
    "{percent:>11}% [{wide_bar}] {bytes:>11} of {total_bytes}, {bytes_per_sec:>12}, {eta:>3} left";
/// Quick work leaves no line.
const BETWEEN_LINES: Duration = Duration::from_secs(5);

pub struct Meter {
    /// Draws only on a terminal, and keeps the rate either way.
    bar: ProgressBar,
    /// How many whole [`BETWEEN_LINES`] had passed at the latest line.
    periods: AtomicU64,
}

impl Meter {
    pub fn new() -> Self {
        let style = ProgressStyle::with_template(BAR).expect("the template is valid").progress_chars("=> ");
        let bar = ProgressBar::no_length().with_style(style);
        // The clock starts with the first work, and not with the process.
        bar.finish_and_clear();
        Self { bar, periods: AtomicU64::new(0) }
    }

    /// Gives a line for the log, when one is due.
    pub fn update(&self, done: u64, total: u64) -> Option<String> {
        if done >= total {
            self.bar.finish_and_clear();
            return None;
        }
        if self.bar.is_finished() {
            self.bar.set_length(total);
            self.bar.reset();
            self.periods.store(0, Ordering::Relaxed);
        }
        self.bar.set_position(done);
        (self.bar.is_hidden() && self.is_due(self.bar.elapsed())).then(|| self.line(done, total))
    }

    /// Takes the bar off the screen while `print` runs.
    pub fn suspend<T>(&self, print: impl FnOnce() -> T) -> T {
        self.bar.suspend(print)
    }

    fn is_due(&self, elapsed: Duration) -> bool {
        let periods = elapsed.as_secs() / BETWEEN_LINES.as_secs();
        self.periods.fetch_max(periods, Ordering::Relaxed) < periods
    }

    fn line(&self, done: u64, total: u64) -> String {
        let percent = 100 * u128::from(done) / u128::from(total);
        let [done, total, rate] = [done, total, self.bar.per_sec() as u64].map(HumanBytes);
        format!("{percent:>11}% {done} of {total}, {rate}/s, {:#} left", HumanDuration(self.bar.eta()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_gets_one_plain_line_in_each_period_after_the_first() {
        let meter = Meter { bar: ProgressBar::hidden(), periods: AtomicU64::new(0) };
        let due: Vec<_> = (0..12).filter(|second| meter.is_due(Duration::from_secs(*second))).collect();
        assert_eq!(due, [5, 10]);
        assert_eq!(meter.line(1 << 20, 4 << 20), "         25% 1.00 MiB of 4.00 MiB, 0 B/s, 0s left");
    }
}
