//! Moments as the reader's own date and time.

use jiff::{
    Timestamp,
    civil::{Date, DateTime},
    tz::Offset,
};

use crate::Typesetter;

const MONTHS: [&str; 12] =
    ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
const WEEKDAYS: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// The host's clock and time zone. Moments are milliseconds since the Unix epoch, and one outside
/// the calendar is spelled as nothing.
#[derive(Clone, Copy, Debug)]
pub struct Calendar {
    /// The present moment.
    pub now: fn() -> i64,
    /// How many minutes local time is ahead of UTC at a moment.
    pub utc_offset: fn(i64) -> i32,
}

impl Default for Calendar {
    fn default() -> Self {
        Self { now: || 0, utc_offset: |_| 0 }
    }
}

impl Calendar {
    /// Such as "Dec 25, 2026, 14:05".
    pub fn time(&self, at: i64) -> String {
        self.spell(at, |it| format!("{}, {}, {}", month_day(it.date()), it.year(), self.clock(at)))
    }

    /// Such as "14:05".
    pub fn clock(&self, at: i64) -> String {
        self.spell(at, |time| format!("{:02}:{:02}", time.hour(), time.minute()))
    }

    /// Such as "Today", "Yesterday" or "Friday, Dec 25".
    pub fn day(&self, at: i64) -> String {
        self.spell(at, |time| match time.date() {
            date if Some(date) == self.today() => "Today".into(),
            date if date.tomorrow().ok() == self.today() => "Yesterday".into(),
            date => {
                let weekday = WEEKDAYS[date.weekday().to_monday_zero_offset() as usize];
                format!("{weekday}, {}", self.date(date))
            }
        })
    }

    /// The clock for a moment of today, and else the date.
    pub fn briefly(&self, at: i64) -> String {
        let is_today = |time: DateTime| Some(time.date()) == self.today();
        self.spell(at, |time| if is_today(time) { self.clock(at) } else { self.date(time.date()) })
    }

    /// The clock, after the date unless that is today's.
    pub fn day_and_clock(&self, at: i64) -> String {
        let (brief, clock) = (self.briefly(at), self.clock(at));
        if brief == clock { clock } else { format!("{brief}, {clock}") }
    }

    /// A day that is written as `2026-03-02`, or a month as `2026-03`. Anything else stays as it is.
    pub fn period(&self, key: &str) -> String {
        let mut numbers = key.split('-').map(|number| number.parse::<i16>().ok());
        let (year, month, day) =
            (numbers.next().flatten(), numbers.next().flatten(), numbers.next());
        let date = year.zip(month).and_then(|(year, month)| {
            Date::new(year, month as i8, day.unwrap_or(Some(1))? as i8).ok()
        });
        match (date, day) {
            (Some(date), Some(_)) => self.date(date),
            (Some(date), None) => format!("{} {}", MONTHS[date.month() as usize - 1], date.year()),
            (None, _) => key.into(),
        }
    }

    /// The year is left out if it is this one.
    fn date(&self, date: Date) -> String {
        match self.today().is_some_and(|today| today.year() == date.year()) {
            true => month_day(date),
            false => format!("{}, {}", month_day(date), date.year()),
        }
    }

    fn spell(&self, at: i64, spell: impl FnOnce(DateTime) -> String) -> String {
        self.local(at).map(spell).unwrap_or_default()
    }

    fn today(&self) -> Option<Date> {
        self.local((self.now)()).map(DateTime::date)
    }

    fn local(&self, at: i64) -> Option<DateTime> {
        let moment = Timestamp::from_millisecond(at).ok()?;
        let offset = Offset::from_seconds((self.utc_offset)(at).checked_mul(60)?).ok()?;
        Some(offset.to_datetime(moment))
    }
}

fn month_day(date: Date) -> String {
    format!("{} {}", MONTHS[date.month() as usize - 1], date.day())
}

impl Typesetter {
    /// Says how many minutes local time is ahead of UTC at a moment. Set it before measuring.
    pub fn set_utc_offset(&mut self, offset_minutes_at: fn(i64) -> i32) {
        self.calendar.utc_offset = offset_minutes_at;
    }

    /// Says how to tell the present moment, by which a day is called today.
    pub fn set_clock(&mut self, now: fn() -> i64) {
        self.calendar.now = now;
    }

    /// Spells moments.
    pub fn calendar(&self) -> Calendar {
        self.calendar
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn days_are_the_reader_s_own() {
        // It is 00:30 on March 4, 2026, two hours ahead of UTC.
        const NOW: i64 = 1_772_577_000_000;
        const HOUR: i64 = 3_600_000;
        let calendar = Calendar { now: || NOW, utc_offset: |_| 120 };
        for (hours_ago, day, briefly) in [
            (0, "Today", "00:30"),
            (1, "Yesterday", "Mar 3"),
            (25, "Monday, Mar 2", "Mar 2"),
            (24 * 63, "Wednesday, Dec 31, 2025", "Dec 31, 2025"),
        ] {
            let at = NOW - hours_ago * HOUR;
            assert_eq!([calendar.day(at), calendar.briefly(at)], [day, briefly]);
        }
        assert_eq!(calendar.day(i64::MAX), "");
    }
}
