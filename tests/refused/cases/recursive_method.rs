use guanaco::prelude::*;

#[derive(Clone, Copy, Value)]
struct Count(u32);

#[device]
impl Count {
    fn down(self) -> u32 {
        if self.0 == 0 { 0 } else { Count(self.0 - 1).down() }
    }
}

fn main() {}
