//! A wave has one program counter. The lanes that are furthest behind run, and the rest stand still until those catch up.

use super::Launch;
use super::lane::{Lane, Request};
use std::ops::Range;

/// After so many steps the next wave has a turn, since this one may be waiting for it.
const STEPS_IN_A_TURN: usize = 64;

/// What a shuffle from a lane that is not running gives.
const RUBBISH: u64 = 0xdead_beef;

#[derive(Clone, Copy, PartialEq)]
pub enum State {
    Running,
    AtBarrier(u32),
    Ended,
}

pub struct Wave {
    lanes: Vec<Lane>,
    size: usize,
    pub state: State,
}

impl Wave {
    pub fn new(launch: &Launch, block: [u32; 3], threads: Range<usize>) -> Self {
        let lanes = threads.map(|thread| Lane::start(launch, block, thread as u32)).collect();
        Self { lanes, size: launch.kernel.about.wave_size, state: State::Running }
    }

    pub fn take_a_turn(&mut self) -> State {
        for _ in 0..STEPS_IN_A_TURN {
            if self.state != State::Running {
                break;
            }
            match self.lanes.iter().filter_map(|lane| lane.stop).min_by_key(|&(place, _)| place) {
                None => self.state = State::Ended,
                Some((place, Request::Barrier)) => self.state = State::AtBarrier(place),
                Some((place, _)) => self.step(place),
            }
        }
        self.state
    }

    pub fn pass_barrier(&mut self) {
        if let State::AtBarrier(place) = self.state {
            self.step(place);
            self.state = State::Running;
        }
    }

    /// Answers the lanes at a place, and runs each to its next stop.
    fn step(&mut self, place: u32) {
        let (mut requests, mut ballot) = ([None; 64], 0);
        for (number, lane) in self.lanes.iter().enumerate() {
            requests[number] = lane.stop.filter(|stop| stop.0 == place).map(|stop| stop.1);
            ballot |= u64::from(matches!(requests[number], Some(Request::Ballot(true)))) << number;
        }
        for (lane, request) in self.lanes.iter_mut().zip(requests) {
            match request {
                Some(Request::Permute { from, .. }) => lane.resume(match requests[from % self.size] {
                    Some(Request::Permute { offered, .. }) => offered.into(),
                    _ => RUBBISH,
                }),
                Some(_) => lane.resume(ballot),
                None => {}
            }
        }
    }
}
