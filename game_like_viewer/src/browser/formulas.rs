//! Setting formulas with a module that the page loads when the first one is met.

use std::{cell::RefCell, task::Poll};

use js_sys::Function;
use ringside_typeset::FormulaSetter;
use wasm_bindgen::JsValue;

thread_local!(static SET: RefCell<Function> = panic!("it is set before it is used"));

/// `set` gives JSON, or nothing while the module is on its way.
pub fn through(set: Function) -> FormulaSetter {
    SET.set(set);
    FormulaSetter(|tex, is_display| {
        match SET.with_borrow(|set| set.call2(&JsValue::NULL, &tex.into(), &is_display.into())) {
            Ok(answer) if answer.is_undefined() => Poll::Pending,
            answer => {
                let json = answer.ok().and_then(|it| it.as_string()).unwrap_or_default();
                Poll::Ready(serde_json::from_slice(json.as_bytes()).ok())
            }
        }
    })
}
