//! Helpers for defining components.

/// Generates `with_` methods for public fields, because users can't write a `#[non_exhaustive]`
/// struct as a literal.
macro_rules! builders {
    ($Type:ident { $($(#[$attribute:meta])* $method:ident => $field:ident: $Value:ty),* $(,)? }) => {
        impl $Type {$(
            #[doc = concat!("Returns the value with a new [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            $(#[$attribute])*
            #[must_use]
            pub fn $method(mut self, $field: $Value) -> Self {
                self.$field = $field;
                self
            }
        )*}
    };
}
pub(crate) use builders;

/// For `skip_serializing_if`, which keeps a field out of a save while it has its default.
pub fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
