//! `with_` methods for public fields, since a struct that may grow can't be written as a literal.

macro_rules! builders {
    ($Type:ident { $($method:ident => $field:ident: $Value:ty),* $(,)? }) => {
        impl $Type {$(
            #[doc = concat!("The same, with this [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            #[must_use]
            pub fn $method(mut self, $field: $Value) -> Self {
                self.$field = $field;
                self
            }
        )*}
    };
}
pub(crate) use builders;
