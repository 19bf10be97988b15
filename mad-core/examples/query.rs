//! Prints any attribute by name, as smpquery and perfquery print those that they know.
//!
//! `cargo run -p mad-core --features umad --example query mlx5_0 1 PortInfo 0,1 3`, as root, prints
//! port 3 of the switch behind port 1 of mlx5_0. An M_Key is taken from `M_KEY`, in hexadecimal.

use std::{env, error::Error, fmt::Write as _, io::Write as _, process::ExitCode};

use mad_core::client::Client;
use mad_core::layout::{Format, LayoutInfo};
use mad_core::types::Key;

const USAGE: &str = "usage: query ADAPTER PORT ATTRIBUTE LID|PATH [MODIFIER, or a counter's port]";

fn main() -> ExitCode {
    let words = env::args_os()
        .skip(1)
        .map(|word| word.display().to_string());
    let Err(error) = query(&Vec::from_iter(words)) else {
        return ExitCode::SUCCESS;
    };
    eprintln!("query: {error}");
    ExitCode::FAILURE
}

fn query(words: &[String]) -> Result<(), Box<dyn Error>> {
    let [adapter, port, name, address, rest @ ..] = words else {
        return Err(USAGE.into());
    };
    let layout = LayoutInfo::named(name).ok_or("no such attribute; `madump layouts` lists them")?;
    let route = address.parse()?;
    let selector = match rest {
        [] => 0,
        [hex] if hex.starts_with("0x") => u32::from_str_radix(&hex[2..], 16).or(Err(USAGE))?,
        [decimal] => decimal.parse().or(Err(USAGE))?,
        _ => return Err(USAGE.into()),
    };

    let mut client = Client::open(adapter, port.parse().or(Err(USAGE))?)?;
    if let Ok(key) = env::var("M_KEY") {
        let key = u64::from_str_radix(key.trim().trim_start_matches("0x"), 16);
        client.m_key = Key(key.or(Err("M_KEY is not a hexadecimal number"))?);
    }
    let mut buffer = [0; 256];
    let data = client.get_layout(layout, &route, selector, &mut buffer)?;

    let mut text = String::new();
    for (parent, field) in layout.fields() {
        if !matches!(field.format(), Format::Reserved) {
            let parent = parent.map_or(String::new(), |parent| format!("{parent}."));
            let label = format!("{parent}{}:", field.name());
            writeln!(text, "{label:.<37}{}", field.display(data))?;
        }
    }
    Ok(std::io::stdout().write_all(text.as_bytes())?)
}
