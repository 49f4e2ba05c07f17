//! Builder methods, since users can't write a `#[non_exhaustive]` struct as a literal.

/// Writes a `with_` method for each field. One for an `Option` takes the plain value too.
macro_rules! setters {
    ($Owner:ty: $($setter:ident($field:ident: $Argument:ty)),+ $(,)?) => {
        impl $Owner {$(
            #[doc = concat!("Sets [`", stringify!($field), "`](#structfield.", stringify!($field), ").")]
            #[must_use]
            pub fn $setter(self, $field: $Argument) -> Self {
                Self { $field: $field.into(), ..self }
            }
        )+}
    };
}
pub(crate) use setters;
