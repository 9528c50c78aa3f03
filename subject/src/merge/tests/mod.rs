mod chunks;
mod search;
mod text;
