//! Scans over runs of input. Long runs are scanned in pieces, with polls between them.

use super::input::Unit;
use super::matcher::Matcher;
use super::{BRANCH_STEPS, MatchError, POLL_INTERVAL, SKIPPED_PER_STEP, UNSET, input};
use pellucid_lang::regexp::canonicalize;
use pellucid_lang::regexp::program::{Class, Filter, GroupIndex, Needles, Op, Reference};

impl<U: Unit> Matcher<'_, U> {
    /// The first place from `position` on where a match could start.
    #[inline(always)]
    pub fn next_candidate(&mut self, mut position: usize) -> Result<Option<usize>, MatchError> {
        let (start, input) = (&self.program.start, self.input);
        let limit = input.len().min((input.len() + 1).saturating_sub(start.min_length as usize));
        if U::IS_WIDE && position < limit {
            position = self.skip_wide_outsiders(position, limit)?;
        }
        while position < limit {
            let piece = &input[position..limit.min(position + POLL_INTERVAL)];
            let found = match &start.landmark {
                Some(landmark) => input::find_landmark(&input[position..], piece.len(), landmark),
                None => {
                    input::find_unit(piece, start.needles, |unit| start.filter.has((unit as usize).min(Filter::WIDE)))
                }
            };
            let skipped = found.unwrap_or(piece.len());
            let uses_memchr = !U::IS_WIDE && (start.landmark.is_some() || !matches!(start.needles, Needles::Many));
            self.spend(if uses_memchr { skipped / SKIPPED_PER_STEP } else { skipped } + BRANCH_STEPS)?;
            position += skipped;
            if found.is_some() {
                if !(input::splits_pair(input, position) && self.program.flags.is_unicode()) {
                    return Ok(Some(position));
                }
                position += 1;
            }
        }
        Ok((position == input.len() && start.min_length == 0 && start.filter.has(Filter::END)).then_some(position))
    }

    /// The filter cannot tell wide units apart, so each would be tried. This passes a run of those that the program's first
    /// class refuses, and spends the steps that trying them would.
    #[inline(always)]
    fn skip_wide_outsiders(&mut self, position: usize, limit: usize) -> Result<usize, MatchError> {
        let (program, start) = (self.program, &self.program.start);
        let Some(&Op::Class(first)) = program.code.first() else { return Ok(position) };
        // A landmark is Latin-1, so one that is close enough for the first unit of a wide run is so for all.
        let would_be_tried = || match &start.landmark {
            Some(landmark) => input::find_landmark(&self.input[position..], 1, landmark).is_some(),
            None => start.filter.has(Filter::WIDE),
        };
        let is_refused = |unit: u32| matches!(unit, 0x100..0xD800) && !program.classes[first.index()].contains(unit);
        let piece = &self.input[position..limit.min(position + POLL_INTERVAL / BRANCH_STEPS)];
        let count = piece.iter().take_while(|&&unit| is_refused(unit.into())).count();
        if count == 0 || start.leading_run.is_some() || !would_be_tried() {
            return Ok(position);
        }
        self.spend(count * (BRANCH_STEPS + self.backtrack_cost)).map(|()| position + count)
    }

    /// The end of the run of at most `max` members from `start`, and how many it holds.
    #[inline(always)]
    pub fn run_end(&mut self, class: &Class, start: usize, max: u32) -> Result<(usize, usize), MatchError> {
        if U::IS_WIDE && class.reads_pairs {
            return self.code_point_run_end(class, start, max);
        }
        // Empty runs are common, and need none of the setup below.
        if max == 0 || input::consume(class, self.input, start).is_none() {
            return Ok((start, 0));
        }
        let limit = self.input.len().min(start.saturating_add(max as usize));
        let mut end = start + 1;
        while end < limit {
            let piece = &self.input[end..limit.min(end + POLL_INTERVAL)];
            let outsider = input::find_unit(piece, class.outsiders, |unit| !class.contains(unit));
            let length = outsider.unwrap_or(piece.len());
            let uses_memchr = !U::IS_WIDE && !matches!(class.outsiders, Needles::Many);
            self.spend(if uses_memchr { length / SKIPPED_PER_STEP + 1 } else { length })?;
            end += length;
            if outsider.is_some() {
                break;
            }
        }
        Ok((end, end - start))
    }

    fn code_point_run_end(&mut self, class: &Class, mut end: usize, max: u32) -> Result<(usize, usize), MatchError> {
        let mut count = 0;
        while count < max as usize
            && let Some(next) = input::consume(class, self.input, end)
        {
            (end, count) = (next, count + 1);
            self.spend(1)?;
        }
        Ok((end, count))
    }

    /// The position after matching a capture's text again. An unset capture matches the empty string.
    pub fn back_reference(
        &mut self,
        target: Reference,
        ignore_case: bool,
        backward: bool,
        position: usize,
    ) -> Result<Option<usize>, MatchError> {
        let (program, input) = (self.program, self.input);
        let groups = match &target {
            Reference::Group(group) => std::slice::from_ref(group),
            Reference::Name(name) => &program.names[name.index()].groups,
        };
        self.spend(groups.len())?;
        let Some(captured) = groups.iter().find_map(|&group| self.captured(group)) else { return Ok(Some(position)) };
        let captured = &input[captured];
        let Some(start) = position.checked_sub(if backward { captured.len() } else { 0 }) else { return Ok(None) };
        let end = start + captured.len();
        let unicode = program.flags.is_unicode();
        if end > input.len() || (unicode && (input::splits_pair(input, start) || input::splits_pair(input, end))) {
            return Ok(None);
        }
        let mut offset = 0;
        while let Some((wanted, next)) = input::read(captured, offset, unicode) {
            let same = input::read(input, start + offset, unicode).is_some_and(|(found, _)| {
                found == wanted || (ignore_case && canonicalize(found, unicode) == canonicalize(wanted, unicode))
            });
            if !same {
                return Ok(None);
            }
            offset = next;
            self.spend(1)?;
        }
        Ok(Some(if backward { start } else { end }))
    }

    fn captured(&self, group: GroupIndex) -> Option<std::ops::Range<usize>> {
        let (start, end) = (self.registers[group.index() * 2], self.registers[group.index() * 2 + 1]);
        (start != UNSET && end != UNSET).then_some(start as usize..end as usize)
    }
}
