//! The engine behind the hookwall npm package.
