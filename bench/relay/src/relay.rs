//! The relay's process, which is this program again. It answers each line of input with what it has
//! used, and ends with its input.

use std::io::{self, BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use venus_relay::{Limits, Relay};

pub const FLAG: &str = "--be-the-relay";

pub fn serve() -> Result<()> {
    // Every player comes from one address. The limits on traffic keep their defaults.
    let mut limits = Limits::default();
    limits.rooms = usize::MAX;
    limits.connections = usize::MAX;
    limits.connections_per_address = usize::MAX;
    limits.guesses_per_minute = usize::MAX;
    let relay = Relay::bind("127.0.0.1:0".parse()?)?.limits(limits).spawn()?;
    println!("{}", relay.url());
    for _ in io::stdin().lines() {
        let resident = memory_stats::memory_stats().context("can't measure memory")?.physical_mem;
        println!("{} {resident}", cpu_time::ProcessTime::now().as_duration().as_micros());
    }
    Ok(())
}

pub struct RelayProcess {
    pub url: String,
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

pub struct Usage {
    pub cpu: Duration,
    pub resident: usize,
}

impl RelayProcess {
    pub fn start() -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        let mut child = command.arg(FLAG).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(child.stdout.take().context("no pipe")?).lines();
        let url = output.next().context("the relay didn't start")??;
        Ok(Self { url, child, output })
    }

    pub fn usage(&mut self) -> Result<Usage> {
        writeln!(self.child.stdin.as_ref().context("no pipe")?)?;
        let line = self.output.next().context("the relay has ended")??;
        let (cpu, resident) = line.split_once(' ').context("the relay's answer has no space")?;
        Ok(Usage { cpu: Duration::from_micros(cpu.parse()?), resident: resident.parse()? })
    }
}

impl Drop for RelayProcess {
    fn drop(&mut self) {
        // Waiting first closes its input.
        _ = self.child.wait();
    }
}
