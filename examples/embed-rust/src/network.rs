//! TCP for the agent: a thread reads each connection, and the VM's thread does all the rest.

use std::collections::HashMap;
use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::fs::{DirBuilderExt, OpenOptionsExt};
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::time::Duration;
use std::{env, io, thread};

use anyhow::{Context, Result};

use crate::agent::{Agent, Peer};

/// How long a connection may stay silent without having logged in.
const STRANGER_PATIENCE: Duration = Duration::from_secs(5);

enum News {
    Opened(TcpStream),
    Input(Vec<u8>),
    Silence,
    Closed,
}

pub struct Network {
    token: String,
    token_file: Option<PathBuf>,
    news: Receiver<(usize, News)>,
    connections: HashMap<usize, (TcpStream, Box<Peer>)>,
}

fn read_connection(
    id: usize,
    mut stream: TcpStream,
    news: SyncSender<(usize, News)>,
) -> Result<()> {
    stream.set_nodelay(true)?;
    stream.set_read_timeout(Some(STRANGER_PATIENCE))?;
    news.send((id, News::Opened(stream.try_clone()?)))?;
    let mut buffer = [0; 1 << 14];
    loop {
        match stream.read(&mut buffer) {
            Ok(size @ 1..) => news.send((id, News::Input(buffer[..size].to_vec())))?,
            Err(e) if matches!(e.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted) => {
                news.send((id, News::Silence))?
            }
            _ => return Ok(news.send((id, News::Closed))?),
        }
    }
}

/// Leaves the token where `fueldbg attach` looks for it.
fn save_token(port: u16, token: &str) -> io::Result<PathBuf> {
    let folder = dirs::runtime_dir().or_else(dirs::cache_dir).ok_or(ErrorKind::NotFound)?;
    let path = folder.join(format!("fueldbg/agent-{port}.token"));
    DirBuilder::new().recursive(true).mode(0o700).create(folder.join("fueldbg"))?;
    let mut file =
        OpenOptions::new().write(true).create(true).truncate(true).mode(0o600).open(&path)?;
    file.write_all(token.as_bytes())?;
    Ok(path)
}

impl Network {
    pub fn listen(address: &str) -> Result<Self> {
        let listener = TcpListener::bind(address).context(format!("cannot listen on {address}"))?;
        let bound = listener.local_addr()?;
        let (token, token_file) = match env::var("FUELDBG_TOKEN") {
            Ok(token) if !token.is_empty() => (token, None),
            _ => {
                let token = hex::encode(rand::random::<[u8; 32]>());
                let file = save_token(bound.port(), &token).context("cannot store the token")?;
                (token, Some(file))
            }
        };
        let (sender, news) = mpsc::sync_channel(64);
        thread::spawn(move || {
            for (id, stream) in listener.incoming().flatten().enumerate() {
                let sender = sender.clone();
                thread::spawn(move || read_connection(id, stream, sender));
            }
        });
        eprintln!("listening on {bound}");
        Ok(Self { token, token_file, news, connections: HashMap::new() })
    }

    pub fn token(&self) -> &str {
        &self.token
    }

    /// Sends what the agent has to say, and gives it the next piece of input.
    pub fn serve(&mut self, agent: &mut Agent, wait: bool) {
        self.flush();
        let next = if wait { self.news.recv().ok() } else { self.news.try_recv().ok() };
        let Some((id, news)) = next else { return };
        let lives = match (news, self.connections.get(&id)) {
            (News::Opened(stream), _) => {
                self.connections.insert(id, (stream, agent.connect()));
                true
            }
            (News::Input(input), Some((_, peer))) => agent.receive(peer, &input),
            (News::Silence, Some((_, peer))) => agent.is_host(peer),
            _ => false,
        };
        self.flush();
        if let Some((stream, peer)) = (!lives).then(|| self.connections.remove(&id)).flatten() {
            agent.disconnect(&peer);
            stream.shutdown(Shutdown::Both).ok();
        }
    }

    /// A connection that cannot be written is about to be reported closed by its reader.
    fn flush(&mut self) {
        for (stream, peer) in self.connections.values_mut() {
            stream.write_all(&peer.output.take()).ok();
        }
    }
}

impl Drop for Network {
    fn drop(&mut self) {
        if let Some(path) = &self.token_file {
            fs::remove_file(path).ok();
        }
    }
}
