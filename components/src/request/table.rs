//! The macro that expands the table of requests.

/// An entry reads `Type = Variant(arguments) -> Answer { call, read }`. It gives the typed request,
/// its variants in `Request` and `Answer`, its HTTP call, and the reading of a successful body.
macro_rules! requests {
    (
        single {$(
            $(#[$doc:meta])*
            $name:ident = $variant:ident $(($($arg:ident: $arg_type:ty),*))? -> $answer:ty {
                call: $call:expr,
                read: $read:expr,
            }
        )*}
        streams {$(
            $(#[$stream_doc:meta])*
            $stream:ident = $stream_variant:ident $(($($stream_arg:ident: $stream_arg_type:ty),*))? {
                call: $stream_call:expr,
            }
        )*}
    ) => {
        /// Something to fetch, as a transport sees it.
        #[derive(Clone, Debug)]
        pub enum Request {
            $($(#[$doc])* $variant $(($($arg_type),*))?,)*
            $($(#[$stream_doc])* $stream_variant $(($($stream_arg_type),*))?,)*
        }

        /// The decoded answer to the [`Request`] of the same name.
        pub enum Answer {
            $(#[doc = concat!("Answers [`Request::", stringify!($variant), "`].")] $variant($answer),)*
            /// One of a stream's many answers, with the cursor after it.
            Update(Update, String),
        }

        impl Request {
            /// The HTTP request that carries it out.
            pub fn call(&self) -> HttpCall {
                match self {
                    $(Self::$variant $(($($arg),*))? => $call,)*
                    $(Self::$stream_variant $(($($stream_arg),*))? => $stream_call,)*
                }
            }

            /// Whether it has many answers, and stays open until it fails or is aborted.
            pub fn is_stream(&self) -> bool {
                matches!(self, $(Self::$stream_variant { .. })|*)
            }

            /// Its answer, from the body of a successful response. A stream has no such body.
            pub fn read(&self, body: &[u8]) -> Result<Answer, ApiError> {
                match self {
                    $(Self::$variant { .. } => {
                        let read: fn(&[u8]) -> Result<$answer, ApiError> = $read;
                        read(body).map(Answer::$variant)
                    })*
                    $(Self::$stream_variant { .. })|* => Err(unreadable()),
                }
            }
        }

        $(requests! {
            @typed $(#[$doc])* $name = $variant $(($($arg: $arg_type),*))? -> $answer,
            Answer::$variant(answer) => answer
        })*
        $(requests! {
            @typed $(#[$stream_doc])*
            $stream = $stream_variant $(($($stream_arg: $stream_arg_type),*))? -> (Update, String),
            Answer::Update(update, cursor) => (update, cursor)
        })*
    };
    (
        @typed $(#[$doc:meta])*
        $name:ident = $variant:ident $(($($arg:ident: $arg_type:ty),*))? -> $answer:ty,
        $pattern:pat => $taken:expr
    ) => {
        $(#[$doc])*
        pub struct $name $(($(pub $arg_type),*))?;

        impl From<$name> for Request {
            fn from($name $(($($arg),*))?: $name) -> Self {
                Self::$variant $(($($arg),*))?
            }
        }

        impl TypedRequest for $name {
            type Answer = $answer;

            fn take(answer: Answer) -> Option<$answer> {
                if let $pattern = answer { Some($taken) } else { None }
            }
        }
    };
}

pub(super) use requests;
