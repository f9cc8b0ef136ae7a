//! Answers malformed requests with an exception. `tokio-modbus` would hang up on them, or panic.

use std::io;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWriteExt, DuplexStream};
use tokio::net::TcpStream;
use tokio_modbus::ExceptionCode;

/// Transaction, protocol, length and unit.
const HEADER: usize = 7;
const MAX_FRAME: usize = 260;

/// A stream of the well-formed requests on `socket`, to which the answers can be written.
pub fn screen(socket: TcpStream) -> DuplexStream {
    let (outer, inner) = tokio::io::duplex(MAX_FRAME);
    tokio::spawn(relay(socket, outer));
    inner
}

async fn relay(mut socket: TcpStream, mut server: DuplexStream) -> io::Result<()> {
    socket.set_nodelay(true)?;
    loop {
        let request = read_frame(&mut socket).await?;
        let answer = match check(&request[HEADER..]) {
            Ok(()) => {
                server.write_all(&request).await?;
                read_frame(&mut server).await?
            }
            Err(code) => [&request[..4], &[0, 3, request[6], request[HEADER] | 0x80, code.into()]].concat(),
        };
        socket.write_all(&answer).await?;
    }
}

/// After a header that is not Modbus there is no telling where the next frame starts, so that is an error.
async fn read_frame(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut frame = vec![0; HEADER];
    stream.read_exact(&mut frame).await?;
    let length = HEADER - 1 + usize::from(u16::from_be_bytes([frame[4], frame[5]]));
    if frame[2..4] != [0, 0] || !(HEADER + 1..=MAX_FRAME).contains(&length) {
        return Err(io::ErrorKind::InvalidData.into());
    }
    frame.resize(length, 0);
    stream.read_exact(&mut frame[HEADER..]).await?;
    Ok(frame)
}

/// The lengths and quantities of the Modbus application protocol, for each function that is served.
fn check(request: &[u8]) -> Result<(), ExceptionCode> {
    let word = |at: usize| {
        request.get(at..at + 2).map_or(0, |bytes| usize::from(u16::from_be_bytes([bytes[0], bytes[1]])))
    };
    let ends_with_data = |at: usize, bytes: usize| {
        request.get(at).is_some_and(|&count| usize::from(count) == bytes) && request.len() == at + 1 + bytes
    };
    let is_well_formed = match request[0] {
        1 | 2 => request.len() == 5 && (1..=2000).contains(&word(3)),
        3 | 4 => request.len() == 5 && (1..=125).contains(&word(3)),
        5 => request.len() == 5 && matches!(word(3), 0 | 0xff00),
        6 => request.len() == 5,
        15 => (1..=1968).contains(&word(3)) && ends_with_data(5, word(3).div_ceil(8)),
        16 => (1..=123).contains(&word(3)) && ends_with_data(5, word(3) * 2),
        22 => request.len() == 7,
        23 => (1..=125).contains(&word(3)) && (1..=121).contains(&word(7)) && ends_with_data(9, word(7) * 2),
        _ => return Err(ExceptionCode::IllegalFunction),
    };
    if is_well_formed { Ok(()) } else { Err(ExceptionCode::IllegalDataValue) }
}
