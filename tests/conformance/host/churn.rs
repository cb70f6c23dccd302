//! Host threads that allocate, launch, copy and drop at random on shared devices, and check all that they compute.
//! The `soak` benchmark runs it too.

use guanaco::Result;
use guanaco::prelude::*;

const THREADS: u64 = 8;
const LONGEST: usize = 1 << 14;

#[kernel]
fn mix<A: Acc>(acc: &A, out: &mut [u32], table: &[u32], salt: u32) {
    for i in acc.elements(out.len()) {
        out[i] = out[i].wrapping_mul(3) ^ table[i] ^ salt;
    }
}

/// What all threads share of one device.
struct Shared<D: Device> {
    queues: [Queue<D>; 2],
    table: Buffer<u32, D>,
}

/// Each thread goes on while `goes_on` says so of its count of rounds. It returns the rounds of all.
pub fn churn<D: Device>(devices: &[D], goes_on: impl Fn(usize) -> bool + Sync) -> Result<usize> {
    let share = |device| {
        let queues = [Queue::blocking(device)?, Queue::non_blocking(device)?];
        Ok(Shared { table: queues[1].upload(&Vec::from_iter(0..LONGEST as u32))?, queues })
    };
    let (shared, goes_on) = (&devices.iter().map(share).collect::<Result<Vec<_>>>()?, &goes_on);
    std::thread::scope(|scope| {
        let thread = |seed| {
            let mut random = fastrand::Rng::with_seed(seed);
            let rounds = (0..).take_while(|&done| goes_on(done));
            scope.spawn(move || rounds.map(|_| round(shared, &mut random).map(|()| 1)).sum::<Result<usize>>())
        };
        Vec::from_iter((0..THREADS).map(thread)).into_iter().map(|thread| thread.join().unwrap()).sum()
    })
}

/// The life of one array, which moves from buffer to buffer and device to device.
fn round<D: Device>(devices: &[Shared<D>], random: &mut fastrand::Rng) -> Result<()> {
    let mut home = random.choice(devices).unwrap();
    let len = random.usize(..=LONGEST) >> random.usize(..10);
    let (mut buffer, mut expected) = (home.queues[1].zeros::<u32>(len)?, vec![0u32; len]);
    let mut own = Queue::non_blocking(buffer.device())?;
    for _ in 0..random.usize(..24) {
        let queue = random.choice([&home.queues[0], &home.queues[1], &own, &own]).unwrap();
        let (start, salt) = (random.usize(..=len), random.u32(..));
        let range = start..random.usize(start..=len);
        let (mut view, part) = (buffer.view_mut(range.clone())?, &mut expected[range]);
        match random.u8(..8) {
            0 => {
                part.fill(salt);
                queue.fill(&mut view, salt)?;
            }
            1 => {
                part.reverse();
                queue.write(&mut view, part)?;
            }
            2 => {
                part.rotate_left(part.len() / 2);
                let mut pinned = queue.pinned(part.len())?;
                queue.copy(&mut pinned, &view)?;
                own.host_task_on(&mut pinned, |values| values.rotate_left(values.len() / 2))?;
                queue.copy(&mut view, &pinned)?;
            }
            3 => {
                home = random.choice(devices).unwrap();
                let mut moved = home.queues[1].zeros(len)?;
                queue.copy(&mut moved, &buffer)?;
                (own, buffer) = (Queue::non_blocking(moved.device())?, moved);
            }
            4 => own.wait_for(&random.choice(devices).unwrap().queues[1].record()?)?,
            _ => {
                (0..).zip(part).for_each(|(i, value)| *value = value.wrapping_mul(3) ^ i ^ salt);
                queue.launch(WorkDiv::new([4], [32], [1]), mix(&mut view, &home.table, salt))?;
            }
        }
    }
    assert!(random.choice(&home.queues).unwrap().download(&buffer)? == expected);
    own.wait()
}
