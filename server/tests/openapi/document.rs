//! Writes operations as an OpenAPI 3.1 document, with the schemas that utoipa derives.

use std::collections::BTreeMap;

use regex::Regex;
use ringside_protocol::{ErrorBody, SessionId};
use serde_json::{Value, json};
use utoipa::{
    IntoParams, PartialSchema, ToSchema,
    openapi::{RefOr, Schema, path::ParameterIn},
};

const JSON: &str = "application/json";
const ERRORS: &str = "An error. `bad_request` comes with 400, `unauthorized` with 401, `not_found` \
    and `object_not_found` with 404, `too_large` with 413, and `timeout` and `unavailable` with 503.";

/// One method of one path.
pub struct Operation {
    /// Such as `GET /api/sessions`.
    pub route: &'static str,
    object: Value,
    /// The schemas that it refers to.
    schemas: Vec<(String, RefOr<Schema>)>,
}

pub fn described(mut object: Value, description: &str) -> Value {
    object["description"] = description.into();
    object
}

impl Operation {
    pub fn new(route: &'static str, id: &str, summary: &str) -> Self {
        let object = json!({"operationId": id, "summary": summary, "parameters": []});
        let mut new = Self { route, object, schemas: Vec::new() };
        let error = json!({"content": {JSON: {"schema": new.refer_to::<ErrorBody>()}}});
        new.object["responses"]["default"] = described(error, ERRORS);
        if !route.contains("{id}") {
            return new;
        }
        let schema = new.refer_to::<SessionId>();
        new.parameter(json!({"name": "id", "in": "path", "required": true, "schema": schema}))
    }

    fn refer_to<T: ToSchema>(&mut self) -> Value {
        self.schemas.push((T::name().into(), T::schema()));
        T::schemas(&mut self.schemas);
        json!({"$ref": format!("#/components/schemas/{}", T::name())})
    }

    pub fn open_to_all(mut self) -> Self {
        self.object["security"] = json!([]);
        self
    }

    pub fn parameter(mut self, parameter: Value) -> Self {
        self.object["parameters"].as_array_mut().unwrap().push(parameter);
        self
    }

    pub fn query<T: IntoParams>(self) -> Self {
        let parameters = T::into_params(|| Some(ParameterIn::Query));
        parameters.into_iter().map(|parameter| json!(parameter)).fold(self, Self::parameter)
    }

    pub fn required<T: PartialSchema>(self, name: &str, description: &str) -> Self {
        self.parameter(described(in_query::<T>(name, true), description))
    }

    pub fn optional<T: PartialSchema>(self, name: &str, description: &str) -> Self {
        self.parameter(described(in_query::<T>(name, false), description))
    }

    pub fn takes<T: ToSchema>(mut self) -> Self {
        let content = json!({JSON: {"schema": self.refer_to::<T>()}});
        self.object["requestBody"] = json!({"required": true, "content": content});
        self
    }

    pub fn takes_bytes(mut self, media_type: &str, description: &str) -> Self {
        let body = json!({"required": true, "content": {media_type: {}}});
        self.object["requestBody"] = described(body, description);
        self
    }

    pub fn answers<T: ToSchema>(mut self) -> Self {
        let content = json!({JSON: {"schema": self.refer_to::<T>()}});
        self.success("200", json!({"content": content}), &format!("A `{}`.", T::name()))
    }

    pub fn streams<T: ToSchema>(mut self) -> Self {
        let content = json!({"text/event-stream": {"schema": self.refer_to::<T>()}});
        let description = "Server-Sent Events. The schema is that of each event's `data`.";
        self.success("200", json!({"content": content}), description)
    }

    pub fn answers_bytes(self, media_types: &[&str], description: &str) -> Self {
        let content: Value = media_types.iter().map(|&name| (name, json!({}))).collect();
        self.success("200", json!({"content": content}), description)
    }

    pub fn answers_nothing(self, description: &str) -> Self {
        self.success("204", json!({}), description)
    }

    fn success(mut self, status: &str, response: Value, description: &str) -> Self {
        self.object["responses"][status] = described(response, description);
        self
    }
}

fn in_query<T: PartialSchema>(name: &str, required: bool) -> Value {
    json!({"name": name, "in": "query", "required": required, "schema": T::schema()})
}

pub fn write(operations: &[Operation]) -> String {
    let (mut paths, mut schemas) = (json!({}), BTreeMap::new());
    for operation in operations {
        let (method, path) = operation.route.split_once(' ').unwrap();
        paths[path][method.to_lowercase()] = operation.object.clone();
        schemas.extend(operation.schemas.iter().cloned());
    }
    let token = "The token in the address that Ringside prints, one from `ringside user add`, or \
        a browser's key.";
    let bearer = described(json!({"type": "http", "scheme": "bearer"}), token);
    let mut document = json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Ringside",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "Reads, follows and steers AI-agent transcripts. docs/protocol.md and \
                docs/live.md explain how the routes work together.",
            "license": {"name": "MIT", "identifier": "MIT"},
        },
        "servers": [{"url": "http://127.0.0.1:7464"}],
        "security": [{"token": []}],
        "paths": paths,
        "components": {"schemas": schemas, "securitySchemes": {"token": bearer}},
    });
    // Otherwise the order would depend on which features serde_json was built with.
    document.sort_all_objects();
    let rustdoc_link = Regex::new(r"\[(`\w+`)\](\(crate::\w+\))?").unwrap();
    rustdoc_link.replace_all(&format!("{document:#}\n"), "$1").into()
}
