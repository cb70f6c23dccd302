use super::*;
use crate::{DeviceKind, U1, U2, U3, U4};

fn gpu() -> Properties {
    Properties {
        model: String::new(),
        kind: DeviceKind::Gpu,
        total_memory: 0,
        multiprocessors: 4,
        lanes: 32,
        warp_size: 32,
        max_block_threads: 1024,
        max_grid_blocks: i32::MAX as usize,
        max_shared_bytes: 49152,
        max_block_registers: Some(65536),
        blocks_per_multiprocessor: 32,
        threads_per_multiprocessor: 2048,
        registers_per_multiprocessor: Some(65536),
        shared_bytes_per_multiprocessor: 65536,
    }
}

fn cpu() -> Properties {
    Properties { kind: DeviceKind::Cpu, max_block_registers: None, lanes: 16, ..gpu() }
}

fn chosen<D: Dim>(request: Request<D>, device: Properties) -> WorkDiv<D> {
    WorkDiv::choose(&request, &device, &KernelNeeds::default()).unwrap()
}

#[track_caller]
fn assert_refused<D: Dim>(request: Request<D>, kernel: KernelNeeds, expected: &str) {
    match WorkDiv::choose(&request, &gpu(), &kernel) {
        Err(Error::WorkDiv { reason, .. }) => assert!(reason.contains(expected), "{reason}"),
        other => panic!("{request} gave {:?}", other.map(|division| division.to_string())),
    }
}

#[test]
fn the_limit_binds_the_product_of_equal_sides() {
    let request = Request::new([300, 600]).shape(BlockShape::Equal).must_divide();
    for device in [gpu(), cpu()] {
        let division = chosen(request, Properties { max_block_threads: 512, ..device });
        assert_eq!(division, WorkDiv::new([15, 30], [20, 20], [1, 1]));
    }
}

#[test]
fn registers_limit_a_block_to_whole_warps() {
    let kernel = KernelNeeds { thread_registers: 160, ..Default::default() };
    let choose = |request| WorkDiv::choose(&request, &gpu(), &kernel).unwrap();
    // Three of these fill the registers, where one of 256 would leave a third unused.
    assert_eq!(choose(Request::new([3000])).threads[0], 128);
    assert_eq!(choose(Request::new([3000]).block([384])).blocks[0], 8);
    assert_refused(Request::new([3000]).block([385]), kernel, "65536 registers allow 384, at 160 a thread");
    assert_refused(Request::new([3000]).block([512]), kernel, "512");
}

#[test]
fn static_and_dynamic_shared_memory_add_up() {
    let kernel = KernelNeeds { static_shared_bytes: 8192, thread_shared_bytes: 96, ..Default::default() };
    assert!(WorkDiv::choose(&Request::new([3000]), &gpu(), &kernel).unwrap().threads[0] <= 416);
    assert!(WorkDiv::choose(&Request::new([3000]).block([426]), &gpu(), &kernel).is_ok());
    for threads in [427, 512] {
        assert_refused(
            Request::new([3000]).block([threads]),
            kernel,
            "49152 bytes of shared memory allow 426",
        );
    }
    assert_refused(
        Request::new([1]),
        KernelNeeds { block_shared_bytes: 41_000, ..kernel },
        "allow 0, at 49192 a block",
    );
}

#[test]
fn a_refusal_names_its_limit() {
    let (none, resident) =
        (KernelNeeds::default(), KernelNeeds { resident_blocks: Some(8), ..Default::default() });
    assert_refused(
        Request::new([1025]).one_block(),
        none,
        "one was asked for. A block cannot have more threads: the device allows 1024. A `strided` request",
    );
    assert_refused(Request::new([8193]), resident, "needs 9 blocks of [911], and only 8 can be resident");
    assert_refused(Request::new([1 << 42]), none, "the device allows 2147483647");
    assert_refused(
        Request::new([4, 10]).elems([1, 3]).must_divide(),
        none,
        "along axis 1, 3 does not divide 10",
    );
    assert_refused(Request::new([4]).elems([0]), none, "a thread one element");
    assert_refused(Request::new([usize::MAX, 2]).strided(), none, "the extent has more than");
}

#[test]
fn blocks_have_whole_lanes_and_reach_every_processor() {
    for device in [gpu(), cpu()] {
        for len in [1000, 5000, 1_000_003] {
            let (line, plane) = (
                chosen(Request::new([len]), device.clone()),
                chosen(Request::new([len, len]), device.clone()),
            );
            assert!(
                line.threads[0].is_multiple_of(device.lanes) && plane.threads[1].is_multiple_of(device.lanes)
            );
            assert!(line.blocks[0] >= device.multiprocessors);
        }
    }
    assert_eq!(*chosen(Request::new([999, 999, 999]).shape(BlockShape::NearEqual), gpu()).threads, [4, 8, 8]);
    assert_eq!(*chosen(Request::new([999, 999, 1]).shape(BlockShape::NearEqual), gpu()).threads, [16, 16, 1]);
    // Shared memory leaves room for one block on a multiprocessor.
    let kernel = KernelNeeds { static_shared_bytes: 40_000, ..Default::default() };
    assert_eq!(WorkDiv::choose(&Request::new([1 << 20]), &gpu(), &kernel).unwrap().threads[0], 1024);
}

struct Picker(fastrand::Rng);

impl Picker {
    fn below(&mut self, end: usize) -> usize {
        self.0.usize(..end)
    }

    fn of<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    fn vector<D: Dim>(&mut self, ends: &[usize]) -> Vector<usize, D> {
        Vector::from_fn(|_| {
            let end = self.of(ends);
            1 + self.below(end)
        })
    }

    fn case<D: Dim>(&mut self) -> (Request<D>, Properties, KernelNeeds) {
        let (mut extent, elems, block) =
            (self.vector::<D>(&[3, 20, 70, 3000]), self.vector(&[1, 1, 4]), self.vector(&[4, 40]));
        extent[0] *= self.of(&[1, 1, 1, 1, 1, 1, 32, 1 << 16, 0]);
        let request = Request {
            extent,
            elems,
            is_strided: self.below(2) == 0,
            shape: self.of(&[
                BlockShape::Free,
                BlockShape::NearEqual,
                BlockShape::Equal,
                BlockShape::Fixed(block),
            ]),
            must_divide: self.below(3) == 0,
            is_one_block: self.below(5) == 0,
        };
        let device = Properties {
            max_block_threads: self.of(&[1, 100, 512, 1024, 1024]),
            max_grid_blocks: self.of(&[1000, i32::MAX as usize, usize::MAX]),
            multiprocessors: self.of(&[1, 16, 132]),
            ..self.of(&[cpu(), gpu(), Properties { warp_size: 64, lanes: 64, ..gpu() }])
        };
        let kernel = KernelNeeds {
            thread_registers: self.of(&[0, 32, 160, 255]),
            static_shared_bytes: self.of(&[0, 8192, 40_000]),
            block_shared_bytes: self.of(&[0, 0, 0, 100, 10_000]),
            thread_shared_bytes: self.of(&[0, 0, 8, 1000]),
            walks_columns: self.below(4) == 0,
            resident_blocks: self.of(&[None, None, None, Some(24)]),
        };
        (request, device, kernel)
    }
}

fn fits(threads: usize, device: &Properties, kernel: &KernelNeeds) -> bool {
    threads <= device.max_block_threads
        && threads.next_multiple_of(device.warp_size) * kernel.thread_registers
            <= device.max_block_registers.unwrap_or(usize::MAX)
        && kernel.static_shared_bytes + kernel.block_shared_bytes + threads * kernel.thread_shared_bytes
            <= device.max_shared_bytes
}

fn is_valid<D: Dim>(
    division: WorkDiv<D>,
    request: &Request<D>,
    device: &Properties,
    kernel: &KernelNeeds,
) -> bool {
    let (WorkDiv { blocks, threads, elems }, extent) = (division, request.extent);
    let most_blocks = if request.is_one_block { 1 } else { kernel.resident_blocks.unwrap_or(usize::MAX) };
    // Each element has one block, thread and place if the grid reaches it, or strides. No block may be wholly outside.
    let covers = |axis: usize| {
        let span = threads[axis] * elems[axis];
        let fewest = if request.is_strided { 1 } else { extent[axis].div_ceil(span) };
        (fewest..=extent[axis].div_ceil(span)).contains(&blocks[axis])
            && (!request.must_divide || extent[axis].is_multiple_of(blocks[axis] * span))
    };
    let has_its_shape = match request.shape {
        BlockShape::Fixed(block) => threads == block,
        BlockShape::Equal => threads.iter().all(|&side| side == threads[0]),
        _ => true,
    };
    let count: usize = blocks.iter().product();
    has_its_shape
        && request.elems == elems
        && fits(threads.iter().product(), device, kernel)
        && count <= most_blocks.min(device.max_grid_blocks)
        && if extent.contains(&0) { count == 0 } else { (0..D::USIZE).all(covers) }
}

#[test]
fn every_choice_is_valid_and_no_plain_division_is_missed() {
    fn check<D: Dim>(picker: &mut Picker) {
        let mut accepted = 0;
        for _ in 0..20_000 {
            let (request, device, kernel) = picker.case::<D>();
            let is_valid = |division| is_valid(division, &request, &device, &kernel);
            match WorkDiv::choose(&request, &device, &kernel) {
                Ok(division) => {
                    assert!(is_valid(division), "{request} on {device:?} with {kernel:?} gave {division}");
                    accepted += 1;
                }
                Err(error) => {
                    let one = Vector::from_fn(|_| 1);
                    let elems = request.elems;
                    let whole = Vector::from_fn(|axis| request.extent[axis].div_ceil(elems[axis]).max(1));
                    let fixed = if let BlockShape::Fixed(block) = request.shape { block } else { one };
                    let plain =
                        [one, fixed, whole].map(|block| WorkDiv { elems, ..WorkDiv::covering(whole, block) });
                    assert!(!plain.into_iter().any(is_valid), "{error} on {device:?} with {kernel:?}");
                }
            }
        }
        assert!(accepted > 5000, "only {accepted} cases could be met");
    }
    let picker = &mut Picker(fastrand::Rng::with_seed(1));
    [check::<U1>, check::<U2>, check::<U3>, check::<U4>].iter().for_each(|check| check(picker));
}
