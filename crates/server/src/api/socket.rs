//! What both kinds of WebSocket share: limits on their number, on a message, and on a client that does not read.

use std::time::Duration;

use axum::extract::ws::{Message, WebSocket, WebSocketUpgrade};
use axum::http::StatusCode;
use axum::response::Response;

use crate::app::{App, MAX_SOCKETS};
use crate::error::ApiError;

const MAX_MESSAGE: usize = 1 << 20;
const PATIENCE: Duration = Duration::from_secs(30);

/// The conversation is over.
pub struct Closed;

pub struct Socket(WebSocket);

pub fn accept<Talk: Future<Output = Result<(), Closed>> + Send>(
    app: &App,
    upgrade: WebSocketUpgrade,
    talk: impl FnOnce(Socket) -> Talk + Send + 'static,
) -> Result<Response, ApiError> {
    let seat = app.sockets.clone().try_acquire_owned().map_err(|_| {
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, format!("the limit is {MAX_SOCKETS} WebSockets"))
    })?;
    Ok(upgrade.max_message_size(MAX_MESSAGE).max_frame_size(MAX_MESSAGE).on_upgrade(async move |socket| {
        talk(Socket(socket)).await.ok();
        drop(seat);
    }))
}

impl Socket {
    /// Waits until the message has left, so that nothing queues up behind a slow client.
    pub async fn send(&mut self, message: impl Into<Message>) -> Result<(), Closed> {
        match tokio::time::timeout(PATIENCE, self.0.send(message.into())).await {
            Ok(Ok(())) => Ok(()),
            _ => Err(Closed),
        }
    }

    pub async fn send_json(&mut self, message: &serde_json::Value) -> Result<(), Closed> {
        self.send(message.to_string()).await
    }

    pub async fn refuse(&mut self, refusal: ApiError) -> Result<(), Closed> {
        self.send_json(&serde_json::json!({"type": "error", "error": refusal.error})).await
    }

    /// The next message, or why it is not a `T`.
    pub async fn receive<T: serde::de::DeserializeOwned>(&mut self) -> Result<Result<T, ApiError>, Closed> {
        loop {
            match tokio::time::timeout(PATIENCE, self.0.recv()).await {
                // Sending to a computer that has gone fails in the end, which frees its seat.
                Err(_) => self.send(Message::Ping(Default::default())).await?,
                Ok(Some(Ok(message @ (Message::Text(_) | Message::Binary(_))))) => {
                    return Ok(serde_json::from_slice(&message.into_data()).map_err(ApiError::bad));
                }
                Ok(Some(Ok(_))) => {}
                Ok(_) => return Err(Closed),
            }
        }
    }
}
