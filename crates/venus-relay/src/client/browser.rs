//! One WebSocket in a browser. Its handlers fill the inbox between the game's frames.

use std::cell::RefCell;
use std::rc::Rc;

use js_sys::{Reflect, Uint8Array};
use wasm_bindgen::prelude::{Closure, JsCast, JsValue};
use web_sys::{BinaryType, MessageEvent, WebSocket};

use super::inbox::Inbox;
use super::url::RelayUrl;

type Handler = Closure<dyn FnMut(JsValue)>;

pub struct Socket {
    /// `None` if the browser refused the URL.
    socket: Option<WebSocket>,
    _handlers: Vec<Handler>,
}

impl Socket {
    /// Starts to connect. The hello goes out even if nothing polls, so it is never late.
    pub fn open(url: &RelayUrl, code: &str, hello: String, inbox: Rc<RefCell<Inbox>>) -> Self {
        let socket = match WebSocket::new(&url.of_room(code)) {
            Ok(socket) => socket,
            Err(error) => {
                // For instance, a page from https may not use ws.
                let message = Reflect::get(&error, &"message".into()).ok();
                let message = message.and_then(|message| message.as_string());
                inbox.borrow_mut().fail(message.as_deref().unwrap_or("the browser refuses it"));
                return Self { socket: None, _handlers: Vec::new() };
            }
        };
        socket.set_binary_type(BinaryType::Arraybuffer);

        let opened = socket.clone();
        let on_open = Handler::new(move |_| _ = opened.send_with_str(&hello));
        let filled = inbox.clone();
        let on_message = Handler::new(move |event: JsValue| {
            let data = event.unchecked_into::<MessageEvent>().data();
            match data.as_string() {
                Some(text) => filled.borrow_mut().push_text(&text),
                None => filled.borrow_mut().push_batch(&Uint8Array::new(&data).to_vec()),
            }
        });
        // A browser hides the cause from scripts, and follows every error with this event.
        let on_close = Handler::new(move |_| inbox.borrow_mut().fail("the connection was closed"));
        socket.set_onopen(Some(on_open.as_ref().unchecked_ref()));
        socket.set_onmessage(Some(on_message.as_ref().unchecked_ref()));
        socket.set_onclose(Some(on_close.as_ref().unchecked_ref()));
        Self { socket: Some(socket), _handlers: vec![on_open, on_message, on_close] }
    }

    /// Does nothing, since the browser reads and writes by itself.
    pub fn poll(&mut self) {}

    /// Returns the number of bytes that wait to be written.
    pub fn backlog(&self) -> usize {
        self.socket.as_ref().map_or(0, |socket| socket.buffered_amount() as usize)
    }

    pub fn send_text(&mut self, text: String) {
        if let Some(socket) = self.if_open() {
            _ = socket.send_with_str(&text);
        }
    }

    pub fn send_binary(&mut self, bytes: &[u8]) {
        if let Some(socket) = self.if_open() {
            _ = socket.send_with_u8_array(bytes);
        }
    }

    /// Sending on a closed socket would log an error in the console.
    fn if_open(&self) -> Option<&WebSocket> {
        self.socket.as_ref().filter(|socket| socket.ready_state() == WebSocket::OPEN)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Some(socket) = &self.socket {
            socket.set_onopen(None);
            socket.set_onmessage(None);
            socket.set_onclose(None);
            // The browser first sends what waits.
            _ = socket.close();
        }
    }
}
