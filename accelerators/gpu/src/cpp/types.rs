use guanaco_core::Kind;
use guanaco_core::ir::Type;
use std::collections::HashMap;

pub const ALIASES: &str = "\
typedef signed char i8; typedef short i16; typedef int i32; typedef long long i64;
typedef unsigned char u8; typedef unsigned short u16; typedef unsigned int u32; typedef unsigned long long u64;
typedef float f32; typedef double f64;
";

pub fn scalar(kind: Kind) -> String {
    format!("{kind:?}").to_lowercase()
}

/// A primitive with exactly these bits.
pub fn constant(kind: Kind, bits: u64) -> String {
    match kind {
        Kind::F32 => format!("__int_as_float((i32){bits:#x}u)"),
        Kind::F64 => format!("__longlong_as_double((i64){bits:#x}ull)"),
        _ => format!("({}){bits}ull", scalar(kind)),
    }
}

/// The least and the greatest value of an integer.
pub fn limits(kind: Kind) -> [String; 2] {
    [kind.bounds().0, kind.bounds().1].map(|limit| constant(kind, limit as u64))
}

/// A struct for each tuple and array type, so that each can be assigned whole.
#[derive(Default)]
pub struct Types {
    names: HashMap<Type, String>,
    pub declarations: String,
}

impl Types {
    pub fn name(&mut self, ty: &Type) -> String {
        let fields = match (ty, self.names.get(ty)) {
            (_, Some(name)) => return name.clone(),
            (Type::Scalar(kind), _) => return scalar(*kind),
            (Type::Unit, _) => String::new(),
            (Type::Pair(halves), _) => {
                format!("{} half0; {} half1;", self.name(&halves.0), self.name(&halves.1))
            }
            (Type::Array(element, len), _) => format!("{} at[{}];", self.name(element), (*len).max(1)),
        };
        let name = format!("Aggregate{}", self.names.len());
        self.declarations += &format!("struct {name} {{ {fields} }};\n");
        self.names.insert(ty.clone(), name.clone());
        name
    }
}
