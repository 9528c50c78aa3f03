mod chunks;
mod text;
