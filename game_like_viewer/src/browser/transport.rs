//! Carries requests out with `fetch`. Answers are decoded here and wait for the next frame.

use std::{cell::RefCell, collections::HashMap, rc::Rc};

use js_sys::{Array, Uint8Array};
use ringside_components::{
    fetch::{Answer, Dispatch, Request, RequestResult, Ticket},
    live::Update,
};
use ringside_protocol::{
    ApiError, ErrorBody,
    limits::{HEARTBEAT, REQUEST_TIMEOUT},
};
use ringside_typeset::{ImageId, LoadedImage};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::{AbortController, AbortSignal, Headers, RequestInit, Response};

use super::{DecodedImage, Host, Shared};
use crate::wire::{self, HttpCall};

#[derive(Clone)]
pub(super) struct HttpTransport {
    shared: Rc<RefCell<Shared>>,
    host: Host,
    under_way: Rc<RefCell<HashMap<Ticket, AbortController>>>,
}

impl HttpTransport {
    pub fn new(shared: Rc<RefCell<Shared>>, host: Host) -> Self {
        Self { shared, host, under_way: Rc::default() }
    }

    pub fn dispatch(&self, dispatch: Dispatch) {
        match dispatch {
            Dispatch::Send(ticket, request) => {
                let controller = AbortController::new().unwrap_throw();
                let aborted = controller.signal();
                self.under_way.borrow_mut().insert(ticket, controller);
                spawn_local(self.clone().carry_out(ticket, request, aborted));
            }
            Dispatch::Abort(ticket) => {
                if let Some(controller) = self.under_way.borrow().get(&ticket) {
                    controller.abort();
                }
            }
        }
    }

    pub fn abort_all(&self) {
        self.under_way.borrow().values().for_each(AbortController::abort);
    }

    async fn carry_out(self, ticket: Ticket, request: Request, aborted: AbortSignal) {
        let call = wire::call(&request);
        let result = match &request {
            Request::Image(_, image, _) => self.load_image(*image, &call.url).await,
            _ if request.is_stream() => Err(self.listen(ticket, &call.url, &aborted).await),
            _ => exchange(&self.host, &request, &call, &aborted).await,
        };
        self.under_way.borrow_mut().remove(&ticket);
        self.shared.borrow_mut().viewer.deliver(ticket, result);
        self.host.wake();
    }

    /// Hands a stream's events to the viewer until it ends, and says why it did.
    async fn listen(&self, ticket: Ticket, url: &str, aborted: &AbortSignal) -> ApiError {
        let (shared, host) = (Rc::clone(&self.shared), self.host.clone());
        // Called with no data when the stream opens. Answers whether to go on.
        let on_event = Closure::<dyn FnMut(Option<String>, String) -> bool>::new(
            move |data: Option<String>, id: String| {
                let viewer = &mut shared.borrow_mut().viewer;
                let needs_frame = match data {
                    Some(data) => viewer.deliver_event(ticket, &data, &id),
                    None => {
                        viewer.deliver(ticket, Ok(Answer::Update(Update::Opened, id)));
                        Ok(true)
                    }
                };
                if needs_frame == Ok(true) {
                    host.wake();
                }
                needs_frame.is_ok()
            },
        );
        let silence = 3.0 * HEARTBEAT.as_secs_f64() * 1000.0;
        let ended =
            self.host.listen(url, aborted, silence, on_event.as_ref().unchecked_ref()).await;
        let body = ended.ok().and_then(|body| body.as_string()).unwrap_or_default();
        if let Ok(ErrorBody { error }) = serde_json::from_slice(body.as_bytes()) {
            let refusal = Answer::Update(Update::Refused(error), String::new());
            self.shared.borrow_mut().viewer.deliver(ticket, Ok(refusal));
        }
        wire::failure("The link to the server was lost.")
    }

    async fn load_image(&self, id: ImageId, url: &str) -> RequestResult {
        let decoded = self.host.load_image(url).await;
        let image: DecodedImage =
            decoded.map_err(|_| wire::failure("The image could not be loaded."))?.unchecked_into();
        let bitmap = image.bitmap();
        let texture_bytes = 4 * bitmap.width() as usize * bitmap.height() as usize;
        if let Some(painter) = &mut self.shared.borrow_mut().painter {
            painter.add_image(id, &bitmap);
        }
        bitmap.close();
        Ok(Answer::Image(LoadedImage { natural: [image.width(), image.height()], texture_bytes }))
    }
}

async fn exchange(
    host: &Host,
    request: &Request,
    call: &HttpCall,
    aborted: &AbortSignal,
) -> RequestResult {
    let timed_out = AbortSignal::timeout_with_f64(REQUEST_TIMEOUT.as_secs_f64() * 1000.0);
    match fetch(host, call, &AbortSignal::any(&Array::of2(aborted, &timed_out))).await {
        Ok((status, body)) => wire::decode(request, status, &body),
        Err(_) if timed_out.aborted() => Err(wire::failure("The server took too long.")),
        Err(_) => Err(wire::failure("The server cannot be reached. Is it running?")),
    }
}

async fn fetch(
    host: &Host,
    call: &HttpCall,
    signal: &AbortSignal,
) -> Result<(u16, Vec<u8>), JsValue> {
    let init = RequestInit::new();
    init.set_method(call.method);
    init.set_signal(Some(signal));
    if let Some(json) = &call.json {
        let headers = Headers::new()?;
        headers.set("content-type", "application/json")?;
        init.set_headers(&headers);
        init.set_body(&json.into());
    }
    let response: Response = host.fetch(&call.url, &init).await?.unchecked_into();
    let body = JsFuture::from(response.array_buffer()?).await?;
    Ok((response.status(), Uint8Array::new(&body).to_vec()))
}
