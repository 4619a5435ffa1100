//! Reads a stream in pieces, which the threads of a team parse at once.
//!
//! Only the calling thread touches the stream, so that may be a pipe, gzip or a callback. The pieces
//! go in *waves*. While the team parses one wave, the calling thread first hands on the results of
//! the wave before, in order, and reads the next.

use std::collections::VecDeque;
use std::mem;

use super::{Error, Result, Team, TryGrow};

/// The pieces of a wave: for each thread, and in all.
const PIECES_PER_THREAD: usize = 4;
const MAX_WAVE: usize = 64;

/// A stream that can be cut into pieces, each of which can be parsed without the others.
pub trait Source {
    /// Some tens of kilobytes of it.
    type Piece: Default + Send;

    /// Replaces the content of `piece` by the next, or returns false at the end.
    fn read(&mut self, piece: &mut Self::Piece) -> Result<bool>;
}

/// A piece and what has been made of it. Both are used again for later pieces.
struct Slot<Piece, Parsed> {
    piece: Piece,
    parsed: Parsed,
    outcome: Result<()>,
}

/// The pieces of a [`Source`] on their way to being parsed.
pub struct Reader<S: Source, Parsed> {
    unparsed: Unparsed<S>,
    /// The latest wave, whose results have not been handed on.
    waiting: Vec<Slot<S::Piece, Parsed>>,
    /// Room for the next wave.
    spare: Vec<Slot<S::Piece, Parsed>>,
}

impl<S: Source, Parsed: Default + Send> Reader<S, Parsed> {
    /// A reader that has read nothing yet.
    pub fn new(source: S) -> Self {
        let unparsed = Unparsed { source, pieces: VecDeque::new(), used: vec![], end: None };
        Self { unparsed, waiting: vec![], spare: vec![] }
    }

    /// Parses one wave, and calls `take` with each piece of the wave before. It returns whether
    /// there is more to do.
    ///
    /// `parse` must replace what its second argument holds. If it fails, `take` still gets what it
    /// has left there, and its error comes after that. So errors come in the order of the stream,
    /// whoever finds them.
    pub fn advance(
        &mut self,
        team: &mut Team,
        parse: impl Fn(&S::Piece, &mut Parsed) -> Result<()> + Sync,
        mut take: impl FnMut(&S::Piece, &mut Parsed) -> Result<()>,
    ) -> Result<bool> {
        let Self { unparsed, waiting, spare: wave } = self;
        let wave_len = MAX_WAVE.min(PIECES_PER_THREAD * team.threads());
        unparsed.read_until(wave_len);
        unparsed.check_cancelled()?;
        unparsed.move_to(wave, wave_len)?;

        let mut taken = Ok(());
        let mut meanwhile = || {
            taken = waiting.iter_mut().try_for_each(|Slot { piece, parsed, outcome }| {
                take(piece, parsed).and(mem::replace(outcome, Ok(())))
            });
            if taken.is_ok() {
                unparsed.read_until(wave_len);
            }
        };
        let parse = |_, slot: &mut Slot<_, _>| {
            slot.outcome = parse(&slot.piece, &mut slot.parsed);
            Ok(())
        };
        team.for_each(wave, parse, Some(&mut meanwhile))?;
        taken?;
        unparsed.check_cancelled()?;
        mem::swap(waiting, wave);
        if waiting.is_empty() {
            unparsed.end.replace(Ok(())).transpose()?;
        }
        Ok(!waiting.is_empty())
    }

    /// Reads a piece or two for later waves, unless `most` are waiting. It is for a calling thread
    /// whose team is busy with other work.
    pub fn read_ahead(&mut self, most: usize) {
        self.unparsed.read_until(most.min(self.unparsed.pieces.len() + 2));
    }

    /// Fails if the source has cancelled the call. Unlike its other errors, that does not wait for
    /// the pieces before it.
    pub fn check_cancelled(&self) -> Result<()> {
        self.unparsed.check_cancelled()
    }
}

/// The source, and the pieces that have been read from it but not parsed.
struct Unparsed<S: Source> {
    source: S,
    pieces: VecDeque<S::Piece>,
    /// Pieces whose memory can be used again.
    used: Vec<S::Piece>,
    /// How the source has ended, after all of `pieces`.
    end: Option<Result<()>>,
}

impl<S: Source> Unparsed<S> {
    fn read_until(&mut self, len: usize) {
        while self.end.is_none() && self.pieces.len() < len {
            let mut piece = self.used.pop().unwrap_or_default();
            match self.pieces.make_room(1).and_then(|()| self.source.read(&mut piece)) {
                Ok(true) => self.pieces.push_back(piece),
                outcome => self.end = Some(outcome.map(drop)),
            }
        }
    }

    fn check_cancelled(&self) -> Result<()> {
        if matches!(self.end, Some(Err(Error::Cancelled))) { Err(Error::Cancelled) } else { Ok(()) }
    }

    /// Makes a wave of the oldest pieces, at most `len`.
    fn move_to<Parsed: Default>(
        &mut self,
        wave: &mut Vec<Slot<S::Piece, Parsed>>,
        len: usize,
    ) -> Result<()> {
        let len = len.min(self.pieces.len());
        wave.make_room(len.saturating_sub(wave.len()))?;
        wave.resize_with(len, || Slot {
            piece: S::Piece::default(),
            parsed: Parsed::default(),
            outcome: Ok(()),
        });
        for (slot, piece) in wave.iter_mut().zip(self.pieces.drain(..len)) {
            self.used.try_push(mem::replace(&mut slot.piece, piece))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers from 0 on, which end in an error at the second.
    struct Numbers(usize, usize);

    impl Source for Numbers {
        type Piece = usize;

        fn read(&mut self, piece: &mut usize) -> Result<bool> {
            *piece = self.0;
            self.0 += 1;
            fail_at(*piece, self.1).map(|()| *piece < 100)
        }
    }

    fn fail_at(number: usize, bad: usize) -> Result<()> {
        if number == bad { Err(Error::out_of_memory::<u8>(bad)) } else { Ok(()) }
    }

    #[test]
    fn results_and_errors_come_in_the_order_of_the_stream() {
        const NEVER: usize = 999;
        // Where reading, parsing and taking fail; the error; and the pieces that are taken.
        let cases = [
            ([NEVER; 3], None, 100),
            ([41, NEVER, NEVER], Some(41), 41),
            ([41, 40, NEVER], Some(40), 41),
            ([42, 41, 40], Some(40), 41),
            ([0, NEVER, NEVER], Some(0), 0),
        ];
        for threads in [1, 2, 5] {
            for ([reading, parsing, taking], error, count) in cases {
                let mut team = Team::new("test", threads).unwrap();
                let (mut reader, mut taken) = (Reader::new(Numbers(0, reading)), vec![]);
                let outcome = loop {
                    reader.read_ahead(threads);
                    let parse = |&piece: &usize, twice: &mut usize| {
                        *twice = 2 * piece;
                        fail_at(piece, parsing)
                    };
                    let take = |&piece: &usize, twice: &mut usize| {
                        taken.push(*twice / 2);
                        fail_at(piece, taking)
                    };
                    match reader.advance(&mut team, parse, take) {
                        Ok(true) => {}
                        Ok(false) => break None,
                        Err(Error::OutOfMemory { bytes }) => break Some(bytes),
                        Err(other) => panic!("{other}"),
                    }
                };
                assert_eq!(outcome, error);
                assert!(taken.into_iter().eq(0..count));
            }
        }
    }
}
