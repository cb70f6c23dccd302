//! One thread of a kernel, as a coroutine that stops wherever its wave has a say.

use super::Launch;
use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, CoroutineResult, Yielder};
use std::cell::Cell;
use std::ptr;
use std::sync::Mutex;

/// A GPU gives a thread 256 KiB at most.
const STACK_BYTES: usize = 512 << 10;

static SPARE_STACKS: Mutex<Vec<DefaultStack>> = Mutex::new(Vec::new());

#[derive(Clone, Copy)]
pub enum Request {
    /// Only its turn.
    Turn,
    Barrier,
    Ballot(bool),
    Permute {
        from: usize,
        offered: u32,
    },
}

/// A place in the code, and what a lane asks for there.
pub type Stop = (u32, Request);

#[derive(Clone, Copy)]
struct Running {
    yielder: *const Yielder<u64, Stop>,
    thread: u32,
    block: [u32; 3],
    place: u32,
}

thread_local! {
    static RUNNING: Cell<Running> = const { Cell::new(Running { yielder: ptr::null(), thread: 0, block: [0; 3], place: 0 }) };
}

pub struct Lane {
    coroutine: Option<Coroutine<u64, Stop, (), DefaultStack>>,
    /// None once it has ended.
    pub stop: Option<Stop>,
}

impl Lane {
    /// Runs it to its first stop. The launch must outlive it.
    pub fn start(launch: &Launch, block: [u32; 3], thread: u32) -> Self {
        let (enter, arguments) = (launch.kernel.enter, launch.arguments.as_ptr());
        let stack =
            SPARE_STACKS.lock().unwrap().pop().unwrap_or_else(|| DefaultStack::new(STACK_BYTES).unwrap());
        let coroutine = Coroutine::with_stack(stack, move |yielder, _| {
            RUNNING.set(Running { yielder, thread, block, place: 0 });
            // SAFETY: a launch has a word for each argument.
            unsafe { enter(arguments) }
        });
        let mut lane = Self { coroutine: Some(coroutine), stop: None };
        lane.resume(0);
        lane
    }

    pub fn resume(&mut self, answer: u64) {
        self.stop = match self.coroutine.as_mut().unwrap().resume(answer) {
            CoroutineResult::Yield(stop) => Some(stop),
            CoroutineResult::Return(()) => {
                SPARE_STACKS.lock().unwrap().extend(self.coroutine.take().map(Coroutine::into_stack));
                None
            }
        };
    }
}

fn ask(request: Request) -> u64 {
    let running = RUNNING.get();
    // SAFETY: only a kernel calls this, on its lane's stack, where the yielder lives.
    let answer = unsafe { &*running.yielder }.suspend((running.place, request));
    RUNNING.set(running);
    answer
}

macro_rules! instructions {
    ($($name:ident($($parameter:ident: $ty:ty),*) $(-> $result:ty)? = $body:expr;)*) => {$(
        #[unsafe(export_name = concat!("emulated_", stringify!($name)))]
        extern "C" fn $name($($parameter: $ty),*) $(-> $result)? {
            $body
        }
    )*};
}
pub(super) use instructions;

// Of an `i1`, only the lowest bit is defined.
instructions! {
    arrive(place: u32) = RUNNING.set(Running { place, ..RUNNING.get() });
    wait_at(place: u32) = { arrive(place); ask(Request::Turn); };
    workitem_id_x() -> u32 = RUNNING.get().thread;
    workgroup_id_x() -> u32 = RUNNING.get().block[0];
    workgroup_id_y() -> u32 = RUNNING.get().block[1];
    workgroup_id_z() -> u32 = RUNNING.get().block[2];
    s_barrier() = _ = ask(Request::Barrier);
    wave_barrier() = _ = ask(Request::Turn);
    ballot_i64(holds: u32) -> u64 = ask(Request::Ballot(holds & 1 != 0));
    ballot_i32(holds: u32) -> u32 = ballot_i64(holds).try_into().expect("a ballot of 32 bits misses lanes");
    ds_bpermute(byte: u32, offered: u32) -> u32 = ask(Request::Permute { from: byte as usize / 4, offered }) as u32;
}
