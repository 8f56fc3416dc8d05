//! The Wasm entry: the viewer as a JavaScript class, for `web/src` to drive.

mod formulas;
mod painter;
mod system_fonts;
mod transport;

use std::{cell::RefCell, rc::Rc, time::Duration};

use ringside_components::{
    action::Action,
    embedding::{Colors, Features},
    fetch::Request,
    host::Effect,
    row::Press,
    steering::{Draft, SteerAction},
};
use serde::{Serialize, de::DeserializeOwned};
use wasm_bindgen::prelude::*;
use web_sys::{AbortSignal, ImageBitmap, RequestInit, WebGl2RenderingContext};

use self::{painter::Painter, transport::HttpTransport};
use crate::{HostPage, Viewer, wire};

#[wasm_bindgen]
extern "C" {
    /// What the page does for the viewer. `web/src/host.js` describes each method.
    #[derive(Clone)]
    pub type Host;
    #[wasm_bindgen(method)]
    fn wake(this: &Host);
    #[wasm_bindgen(method, catch)]
    async fn fetch(this: &Host, url: &str, init: &RequestInit) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method)]
    fn copy(this: &Host, text: &str);
    #[wasm_bindgen(method, js_name = copyWhole)]
    fn copy_whole(this: &Host, first_piece_url: &str);
    #[wasm_bindgen(method, js_name = openLink)]
    fn open_link(this: &Host, url: &str);
    #[wasm_bindgen(method)]
    fn focus(this: &Host, field: JsValue, selects: bool);
    #[wasm_bindgen(method, js_name = chooseFiles)]
    fn choose_files(this: &Host);
    #[wasm_bindgen(method)]
    fn share(this: &Host, session: &str);
    #[wasm_bindgen(method)]
    fn sent(this: &Host, session: &str, text: &str);
    #[wasm_bindgen(method, js_name = startDraft)]
    fn start_draft(this: &Host, text: &str);
    #[wasm_bindgen(method, catch)]
    async fn listen(
        this: &Host,
        url: &str,
        aborted: &AbortSignal,
        longest_silence: f64,
        on_event: &js_sys::Function,
    ) -> Result<JsValue, JsValue>;
    #[wasm_bindgen(method, js_name = signIn)]
    fn sign_in(this: &Host);
    #[wasm_bindgen(method, js_name = signOut)]
    fn sign_out(this: &Host);
    #[wasm_bindgen(method, js_name = showPage)]
    fn show_page(this: &Host, host_page: JsValue, address_before: Option<String>);
    #[wasm_bindgen(method, catch, js_name = loadImage)]
    async fn load_image(this: &Host, url: &str) -> Result<JsValue, JsValue>;

    /// An image that the page has decoded, and scaled down if it is huge.
    type DecodedImage;
    #[wasm_bindgen(method, getter)]
    fn bitmap(this: &DecodedImage) -> ImageBitmap;
    #[wasm_bindgen(method, getter)]
    fn width(this: &DecodedImage) -> u32;
    #[wasm_bindgen(method, getter)]
    fn height(this: &DecodedImage) -> u32;
}

/// Changes whenever this file and the page's scripts stop fitting each other.
#[wasm_bindgen(js_name = bridgeVersion)]
pub fn bridge_version() -> u32 {
    7
}

/// What frames and the transport's callbacks share. They never run at the same time.
struct Shared {
    viewer: Viewer,
    /// Absent while the WebGL context is lost.
    painter: Option<Painter>,
}

/// A running viewer.
#[wasm_bindgen]
pub struct Bridge {
    shared: Rc<RefCell<Shared>>,
    transport: HttpTransport,
    host: Host,
    host_page: HostPage,
}

#[wasm_bindgen]
impl Bridge {
    /// Starts a viewer. Saved preferences that cannot be read give way to the defaults.
    #[wasm_bindgen(constructor)]
    pub fn new(host: Host, screen: &JsValue, preferences: &str) -> Result<Self, JsError> {
        let preferences = serde_json::from_str(preferences).unwrap_or_default();
        let mut viewer = Viewer::new(from_js(screen)?, preferences);
        viewer.set_utc_offset(|at| {
            -js_sys::Date::new(&(at as f64).into()).get_timezone_offset() as i32
        });
        let format =
            js_sys::Intl::DateTimeFormat::new(&js_sys::Array::new(), &js_sys::Object::new());
        let zone = js_sys::Reflect::get(&format.resolved_options(), &"timeZone".into());
        viewer.set_time_zone(zone.ok().and_then(|name| name.as_string()));
        viewer.set_clock(|| js_sys::Date::now() as i64);
        viewer.set_system_fonts(system_fonts::CANVAS);
        let shared = Rc::new(RefCell::new(Shared { viewer, painter: None }));
        let transport = HttpTransport::new(Rc::clone(&shared), host.clone());
        Ok(Self { shared, transport, host, host_page: HostPage::default() })
    }

    /// Draws into a context that is new or has been restored.
    pub fn attach(&self, context: WebGl2RenderingContext) {
        let mut shared = self.shared.borrow_mut();
        shared.painter = Painter::new(context);
        shared.viewer.forget_textures();
    }

    /// Stops drawing, because the context is lost.
    pub fn detach(&self) {
        self.shared.borrow_mut().painter = None;
    }

    /// Runs and draws a frame. Gives the milliseconds until it needs another, if it does.
    pub fn frame(&mut self, now: f64) -> Option<f64> {
        let (wake, address_before, host_page, effects, dispatches) = {
            let Shared { viewer, painter } = &mut *self.shared.borrow_mut();
            let address_before = viewer.may_jump().then(|| viewer.address()).flatten();
            let wake = viewer.frame(Duration::from_secs_f64(now.max(0.0) / 1000.0));
            match painter {
                Some(painter) => painter.paint(&mut viewer.picture()),
                // A restored context gets all textures afresh.
                None => viewer.picture().atlas_patches.clear(),
            }
            (
                wake,
                address_before,
                viewer.host_page(),
                viewer.take_effects(),
                viewer.take_dispatches(),
            )
        };
        if host_page != self.host_page {
            self.host.show_page(to_js(&host_page), address_before);
            self.host_page = host_page;
        }
        effects.into_iter().for_each(|effect| self.carry_out(effect));
        dispatches.into_iter().for_each(|dispatch| self.transport.dispatch(dispatch));
        wake.map(|delay| delay.as_secs_f64() * 1000.0)
    }

    fn carry_out(&self, effect: Effect) {
        match effect {
            Effect::Copy(text) => self.host.copy(&text),
            Effect::CopyWhole(session, query) => {
                self.host.copy_whole(&wire::call(&Request::Piece(session, query)).url);
            }
            Effect::Sent(session, text) => self.host.sent(session.as_str(), &text),
            Effect::StartDraft(text) => self.host.start_draft(&text),
            Effect::OpenLink(url) => self.host.open_link(&url),
            Effect::Focus(field) => self.host.focus(to_js(&field), true),
            Effect::FocusEnd(field) => self.host.focus(to_js(&field), false),
            Effect::ChooseFiles => self.host.choose_files(),
            Effect::Share(session) => self.host.share(session.as_str()),
            Effect::SignIn => self.host.sign_in(),
            Effect::SignOut => self.host.sign_out(),
            Effect::DropImage(image) => {
                if let Some(painter) = &mut self.shared.borrow_mut().painter {
                    painter.drop_image(image);
                }
            }
        }
    }

    fn with<T>(&self, use_viewer: impl FnOnce(&mut Viewer) -> T) -> T {
        use_viewer(&mut self.shared.borrow_mut().viewer)
    }

    /// See [`Viewer::set_screen`].
    pub fn resize(&self, screen: &JsValue) -> Result<(), JsError> {
        from_js(screen).map(|screen| self.with(|viewer| viewer.set_screen(screen)))
    }

    /// See [`Viewer::input`].
    pub fn input(&self, input: &JsValue) -> Result<(), JsError> {
        from_js(input).map(|input| self.with(|viewer| viewer.input(input)))
    }

    /// See [`Viewer::wheel`].
    pub fn wheel(&self, x: f32, y: f32, delta_x: f32, delta_y: f32) -> bool {
        self.with(|viewer| viewer.wheel([x, y].into(), [delta_x, delta_y].into()))
    }

    /// See [`Viewer::claims`].
    pub fn claims(&self, x: f32, y: f32, delta_x: f32, delta_y: f32) -> bool {
        self.with(|viewer| viewer.claims([x, y].into(), [delta_x, delta_y].into()))
    }

    /// Says what the backend can do, as [`Features`].
    #[wasm_bindgen(js_name = setFeatures)]
    pub fn set_features(&self, features: &JsValue) -> Result<(), JsError> {
        from_js::<Features>(features)
            .map(|it| self.with(|viewer| viewer.world().insert_resource(it)))
    }

    /// Says whether the browser is let in, and as whom.
    #[wasm_bindgen(js_name = setAccess)]
    pub fn set_access(&self, access: &JsValue) -> Result<(), JsError> {
        from_js(access).map(|access| self.with(|viewer| viewer.act(Action::SetAccess(access))))
    }

    /// Says how formulas are set. The page says it again once their module has come.
    #[wasm_bindgen(js_name = setFormulas)]
    pub fn set_formulas(&self, set: js_sys::Function) {
        let setter = formulas::through(set);
        self.with(|viewer| viewer.world().resource_mut::<Press>().set_formulas(setter));
    }

    /// Replaces the host's [`Colors`].
    #[wasm_bindgen(js_name = setColors)]
    pub fn set_colors(&self, colors: &JsValue) -> Result<(), JsError> {
        from_js::<Colors>(colors).map(|it| self.with(|viewer| viewer.world().insert_resource(it)))
    }

    /// Goes to the transcript's end, and follows it.
    pub fn latest(&self) {
        self.with(|viewer| viewer.act(Action::Latest));
    }

    /// See [`Viewer::key`].
    pub fn key(&self, press: &JsValue) -> Result<bool, JsError> {
        from_js(press).map(|press| self.with(|viewer| viewer.key(&press)))
    }

    /// See [`Viewer::key_in_list`].
    #[wasm_bindgen(js_name = keyInList)]
    pub fn key_in_list(&self, name: &str, press: &JsValue) -> Result<bool, JsError> {
        from_js(press).map(|press| self.with(|viewer| viewer.key_in_list(name, &press)))
    }

    /// Reports the new text of a field.
    pub fn edit(&self, field: &JsValue, text: String) -> Result<(), JsError> {
        from_js(field).map(|field| self.with(|viewer| viewer.act(Action::Edit(field, text))))
    }

    /// Reports the composer's text, and the id under which it would be sent.
    pub fn write(&self, id: String, text: String) {
        self.with(|viewer| viewer.act(Action::Steer(SteerAction::Write(Draft { id, text }))));
    }

    /// Reports an image that was pasted into the composer, as a `data:` address.
    #[wasm_bindgen(js_name = pasteImage)]
    pub fn paste_image(&self, address: String) {
        self.with(|viewer| viewer.act(Action::Steer(SteerAction::Attach(address))));
    }

    /// Reports that the voice agent listens, or that the conversation is over.
    #[wasm_bindgen(js_name = setListening)]
    pub fn set_listening(&self, listens: bool) {
        self.with(|viewer| {
            viewer.act(if listens { Action::VoiceStarted } else { Action::SetVoice(None) });
        });
    }

    /// Reports that the browser will not show notifications.
    #[wasm_bindgen(js_name = stopNotifying)]
    pub fn stop_notifying(&self) {
        self.with(|viewer| viewer.act(Action::SetNotifying(false)));
    }

    /// Reports whether the tab is hidden.
    #[wasm_bindgen(js_name = setHidden)]
    pub fn set_hidden(&self, hidden: bool) {
        self.with(|viewer| viewer.act(Action::SetHidden(hidden)));
    }

    /// See [`Viewer::tail_to_cache`].
    #[wasm_bindgen(js_name = tailToCache)]
    pub fn tail_to_cache(&self) -> Option<String> {
        self.with(|viewer| viewer.tail_to_cache())
    }

    /// See [`Viewer::use_cached_tail`].
    #[wasm_bindgen(js_name = useCachedTail)]
    pub fn use_cached_tail(&self, stored: &str) {
        self.with(|viewer| viewer.use_cached_tail(stored));
    }

    /// Shows a message for a moment.
    pub fn notify(&self, text: String) {
        self.with(|viewer| viewer.act(Action::Notify(text)));
    }

    /// Reads the list of transcripts again.
    #[wasm_bindgen(js_name = refreshList)]
    pub fn refresh_list(&self) {
        self.with(|viewer| viewer.act(Action::RefreshList));
    }

    /// Switches to a transcript.
    pub fn open(&self, id: &str) {
        self.with(|viewer| viewer.act(Action::Open(id.into())));
    }

    /// See [`Viewer::activate`].
    pub fn activate(&self, name: &str) {
        self.with(|viewer| viewer.activate(name));
    }

    /// See [`Viewer::slide`].
    pub fn slide(&self, name: &str, value: f32) {
        self.with(|viewer| viewer.slide(name, value));
    }

    /// See [`Viewer::go_to_address`].
    #[wasm_bindgen(js_name = goToAddress)]
    pub fn go_to_address(&self, fragment: &str) {
        self.with(|viewer| viewer.go_to_address(fragment));
    }

    /// See [`Viewer::address`].
    pub fn address(&self) -> Option<String> {
        self.with(Viewer::address)
    }

    /// See [`Viewer::selected_text`].
    #[wasm_bindgen(js_name = selectedText)]
    pub fn selected_text(&self) -> String {
        self.with(Viewer::selected_text)
    }

    /// See [`Viewer::mirror`].
    pub fn mirror(&self) -> JsValue {
        to_js(&self.with(Viewer::mirror))
    }

    /// See [`Viewer::state`].
    pub fn state(&self) -> JsValue {
        const WASM_PAGE_BYTES: usize = 64 << 10;
        let mut state = self.with(Viewer::state);
        state.stats.wasm_bytes = core::arch::wasm32::memory_size(0) * WASM_PAGE_BYTES;
        to_js(&state)
    }
}

impl Drop for Bridge {
    fn drop(&mut self) {
        self.transport.abort_all();
    }
}

/// Sets the function that learns where in the source a panic ended every viewer of this module.
#[wasm_bindgen(js_name = onPanic)]
pub fn on_panic(report: js_sys::Function) {
    thread_local!(static REPORT: RefCell<js_sys::Function> = panic!("it is set below"));
    REPORT.set(report);
    std::panic::set_hook(Box::new(|panic| {
        // The message may quote a transcript, so only the place is reported.
        let place = panic.location().map(ToString::to_string).unwrap_or_default();
        let _ = REPORT.with_borrow(|report| report.call1(&JsValue::NULL, &place.into()));
    }));
}

// JSON is the smallest way across: both sides have it already.
fn from_js<T: DeserializeOwned>(value: &JsValue) -> Result<T, JsError> {
    let json = js_sys::JSON::stringify(value).map(String::from).unwrap_or_default();
    Ok(serde_json::from_slice(json.as_bytes())?)
}

fn to_js(value: &impl Serialize) -> JsValue {
    js_sys::JSON::parse(&serde_json::to_string(value).unwrap_or_default()).unwrap_or_default()
}
