//! What the generated code asks of the runtime.

use wasmtime::{Caller, Engine, Linker, Memory};

use crate::ir::{Host, MATH};
use crate::notation::{self, Notation};

/// No number is written with more characters.
const LONGEST_READ: usize = 256;

#[derive(Default)]
pub struct Data {
    pub memory: Option<Memory>,
    /// Kept, so that a scan allocates nothing.
    text: String,
}

pub fn linker(engine: &Engine, hosts: &[Host]) -> wasmtime::Result<Linker<Data>> {
    let mut linker = Linker::new(engine);
    for (index, host) in hosts.iter().enumerate() {
        let name = index.to_string();
        match *host {
            Host::Math(function) => {
                linker.func_wrap("", &name, move |x: f64| MATH[usize::from(function)].1(x))
            }
            Host::Power => linker.func_wrap("", &name, twinstep_base::math::pow),
            Host::Atan2 => linker.func_wrap("", &name, twinstep_base::math::atan2),
            Host::Format => linker.func_wrap("", &name, format),
            Host::ParseInteger => {
                linker.func_wrap("", &name, |mut caller: Caller<Data>, notation, wide, address| {
                    Notation::from_code(notation).parse_integer(read(&mut caller, wide, address))
                })
            }
            Host::ParseReal => {
                linker.func_wrap("", &name, |mut caller: Caller<Data>, notation, wide, address| {
                    Notation::from_code(notation).parse_real(read(&mut caller, wide, address))
                })
            }
        }?;
    }
    Ok(linker)
}

/// The memory from `address` on, and the empty text buffer.
fn open<'a>(caller: &'a mut Caller<Data>, address: u32) -> (&'a mut [u8], &'a mut String) {
    let (memory, data) =
        caller.data().memory.expect("the PLC has its memory before it runs").data_and_store_mut(caller);
    data.text.clear();
    (memory.get_mut(address as usize..).unwrap_or_default(), &mut data.text)
}

fn format(mut caller: Caller<Data>, notation: u32, wide: u32, address: u32, integer: i64, real: f64) -> u32 {
    let (memory, text) = open(&mut caller, address);
    let _ = Notation::from_code(notation).write(text, integer, real);
    for (unit, byte) in
        memory.chunks_exact_mut(1 << wide).zip(text.bytes().take(notation::LONGEST as usize).chain([0]))
    {
        unit.fill(0);
        unit[0] = byte;
    }
    0
}

fn read<'a>(caller: &'a mut Caller<Data>, wide: u32, address: u32) -> &'a str {
    let (memory, text) = open(caller, address);
    let units = memory
        .chunks_exact(1 << wide)
        .take(LONGEST_READ)
        .take_while(|unit| unit[0] != 0 && unit[0].is_ascii());
    text.extend(units.map(|unit| char::from(unit[0])));
    text
}
