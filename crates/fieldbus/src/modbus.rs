//! The Modbus TCP server. It answers any unit id.

use std::pin::Pin;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio_modbus::server::Service;
use tokio_modbus::server::tcp::Server;
use tokio_modbus::{ExceptionCode, Request, Response};
use twinstep_server::{Between, Remote};
use twinstep_sim::fieldbus::{Refusal, Table};

use crate::modbus_frame;

pub async fn serve(listener: TcpListener, remote: Remote) {
    let server = Server::new(listener);
    let connect =
        |socket, _| std::future::ready(Ok(Some((Slave(remote.clone()), modbus_frame::screen(socket)))));
    // Accepting fails when the process is out of sockets, which passes.
    while server.serve(&connect, drop).await.is_err() {
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
}

struct Slave(Remote);

impl Service for Slave {
    type Request = Request<'static>;
    type Response = Response;
    type Exception = ExceptionCode;
    type Future = Pin<Box<dyn Future<Output = Result<Response, ExceptionCode>> + Send>>;

    fn call(&self, request: Request<'static>) -> Self::Future {
        let remote = self.0.clone();
        Box::pin(async move {
            let answer = remote.ask(|mut run| answer(request, &mut run)).await;
            answer.unwrap_or(Err(ExceptionCode::ServerDeviceFailure))
        })
    }
}

fn answer(request: Request, run: &mut Between) -> Result<Response, ExceptionCode> {
    let model = run.simulation().model().clone();
    let registers = model.modbus().ok_or(ExceptionCode::ServerDeviceFailure)?;
    let read = |run: &Between, table, first, count| {
        registers.read(run.simulation(), table, first, count).map_err(exception)
    };
    let write = |run: &mut Between, table, first, words: &[u16]| {
        let changes = registers.changes(run.simulation(), table, first, words).map_err(exception)?;
        changes
            .iter()
            .try_for_each(|(signal, value)| run.set(signal, value))
            .map_err(|_| ExceptionCode::ServerDeviceFailure)
    };
    let bits = |words: Vec<u16>| words.into_iter().map(|word| word != 0).collect();
    Ok(match request {
        Request::ReadCoils(first, count) => Response::ReadCoils(bits(read(run, Table::Coils, first, count)?)),
        Request::ReadDiscreteInputs(first, count) => {
            Response::ReadDiscreteInputs(bits(read(run, Table::DiscreteInputs, first, count)?))
        }
        Request::ReadHoldingRegisters(first, count) => {
            Response::ReadHoldingRegisters(read(run, Table::HoldingRegisters, first, count)?)
        }
        Request::ReadInputRegisters(first, count) => {
            Response::ReadInputRegisters(read(run, Table::InputRegisters, first, count)?)
        }
        Request::WriteSingleCoil(address, on) => {
            write(run, Table::Coils, address, &[on.into()])?;
            Response::WriteSingleCoil(address, on)
        }
        Request::WriteMultipleCoils(first, coils) => {
            write(run, Table::Coils, first, &coils.iter().map(|&on| on.into()).collect::<Vec<_>>())?;
            Response::WriteMultipleCoils(first, coils.len() as u16)
        }
        Request::WriteSingleRegister(address, word) => {
            write(run, Table::HoldingRegisters, address, &[word])?;
            Response::WriteSingleRegister(address, word)
        }
        Request::WriteMultipleRegisters(first, words) => {
            write(run, Table::HoldingRegisters, first, &words)?;
            Response::WriteMultipleRegisters(first, words.len() as u16)
        }
        Request::MaskWriteRegister(address, keep, set) => {
            let word = read(run, Table::HoldingRegisters, address, 1)?[0];
            write(run, Table::HoldingRegisters, address, &[word & keep | set & !keep])?;
            Response::MaskWriteRegister(address, keep, set)
        }
        Request::ReadWriteMultipleRegisters(first, count, first_written, words) => {
            // Read once before the write too, so that a bad address in either half changes nothing.
            read(run, Table::HoldingRegisters, first, count)?;
            write(run, Table::HoldingRegisters, first_written, &words)?;
            Response::ReadWriteMultipleRegisters(read(run, Table::HoldingRegisters, first, count)?)
        }
        _ => return Err(ExceptionCode::IllegalFunction),
    })
}

fn exception(refusal: Refusal) -> ExceptionCode {
    match refusal {
        Refusal::Address => ExceptionCode::IllegalDataAddress,
        Refusal::Value => ExceptionCode::IllegalDataValue,
    }
}
