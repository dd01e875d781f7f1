//! Runs a script in the real fuel-vm, with fueldbg's agent inside.

mod agent;
mod inputs;
mod machine;
mod network;

#[allow(dead_code, non_camel_case_types, non_upper_case_globals)]
mod sys {
    include!(concat!(env!("OUT_DIR"), "/agent.rs"));
}

use std::cell::RefCell;

use anyhow::Result;
use clap::Parser;

use agent::Agent;
use machine::Machine;
use network::Network;

/// Instructions between two looks at the network.
const POLL_INTERVAL: u64 = 1 << 12;

fn main() -> Result<()> {
    let options = inputs::Options::parse();
    let machine = RefCell::new(Machine::new(inputs::load(&options)?, options.entry)?);
    let mut network = Network::listen(&options.listen)?;
    let mut agent = Agent::new(&machine, network.token())?;

    loop {
        let order = agent.decide();
        match order.action {
            sys::FUELDBG_WAIT => network.serve(&mut agent, true),
            sys::FUELDBG_REWIND => machine.borrow_mut().restart(),
            _ if machine.borrow().is_over() => break,
            _ => {
                let effects = machine.borrow_mut().step()?;
                agent.tell(&effects);
                if machine.borrow().count() % POLL_INTERVAL == 0 {
                    network.serve(&mut agent, false);
                }
            }
        }
    }
    println!("{}", serde_json::json!({ "receipts": machine.borrow().receipts() }));
    Ok(())
}
