/// What one `println!` or `eprintln!` in a kernel gives.
pub enum Line {
    /// For standard output.
    Out(String),
    /// For standard error.
    Err(String),
}

impl Line {
    /// Prints it whole, through the macros, so that a test harness can capture it.
    pub fn print(self) {
        match self {
            Self::Out(text) => println!("{text}"),
            Self::Err(text) => eprintln!("{text}"),
        }
    }
}
