//! The host behind the command line's one trait.

use std::ffi::CStr;

use ibps::{Destination, Errno, Event, Handle, Queue, Stream, System};

use super::Host;
use super::sysfs::Entry;

impl Host {
    fn count_call(&mut self) {
        self.count_unpaused_call();
        self.take_pauses();
    }

    fn count_unpaused_call(&mut self) {
        self.process.outcome.calls += 1;
        assert!(
            self.process.outcome.calls <= self.call_limit,
            "the command does not end"
        );
    }

    fn visit(&mut self, path: &CStr) -> String {
        self.count_call();
        let path = path.to_string_lossy().into_owned();
        self.process.outcome.paths.push(path.clone());
        path
    }

    fn content(&mut self, path: &CStr) -> Result<Vec<u8>, Errno> {
        let path = self.visit(path);
        match self.look_up(&path)? {
            Entry::File(content) => Ok(content),
            Entry::Directory(_) => Err(Errno(libc::EISDIR)),
        }
    }
}

fn fill(buffer: &mut [u8], content: &[u8]) -> usize {
    let length = content.len().min(buffer.len());
    buffer[..length].copy_from_slice(&content[..length]);
    length
}

impl System for Host {
    fn read_attribute(&mut self, path: &CStr, buffer: &mut [u8]) -> Result<usize, Errno> {
        Ok(fill(buffer, &self.content(path)?))
    }

    fn read_file(&mut self, path: &CStr, take: &mut dyn FnMut(&[u8]) -> bool) -> Result<(), Errno> {
        // Small pieces, so that lines and their ends are cut in two.
        let _ = self.content(path)?.chunks(61).all(take);
        Ok(())
    }

    fn list_directory(&mut self, path: &CStr, visit: &mut dyn FnMut(&[u8])) -> Result<(), Errno> {
        let path = self.visit(path);
        let Entry::Directory(names) = self.look_up(&path)? else {
            return Err(Errno(libc::ENOTDIR));
        };
        names.iter().for_each(|name| visit(name.as_bytes()));
        Ok(())
    }

    fn open(&mut self, path: &CStr) -> Result<Handle, Errno> {
        let path = self.visit(path);
        self.open_umad(&path)
    }

    fn register(&mut self, device: Handle, queue: Queue) -> Result<(), Errno> {
        self.count_call();
        self.register_agent(device, queue)
    }

    fn send(&mut self, device: Handle, to: Destination, mad: &[u8; 256]) -> Result<(), Errno> {
        self.count_unpaused_call();
        let result = self.write_mad(device, to, mad);
        self.arm_pauses();
        result
    }

    fn receive(&mut self, deadline_ms: u64, mad: &mut [u8; 256]) -> Event {
        self.count_call();
        let event = self.poll(deadline_ms, mad);
        assert!(
            self.fabric.now_ms() < u64::MAX,
            "the command waits for ever"
        );
        event
    }

    fn now_ms(&mut self) -> u64 {
        self.count_call();
        self.fabric.now_ms()
    }

    fn catch_interrupts(&mut self) {
        self.count_call();
        self.process.catches_interrupts = true;
    }

    fn write(&mut self, stream: Stream, bytes: &[u8]) -> Result<(), Errno> {
        self.count_call();
        match (stream, self.stdout_error) {
            (Stream::Out, Some(errno)) => return Err(Errno(errno)),
            (Stream::Out, None) => {
                let file = self.process.output_file.as_ref();
                match file.and_then(|path| self.overrides.get_mut(path)) {
                    Some(Ok(content)) => content.extend(bytes),
                    _ => self.process.stdout.extend(bytes),
                }
            }
            (Stream::Err, _) => self.process.stderr.extend(bytes),
        }
        Ok(())
    }

    fn redirect_output(&mut self, path: &CStr) -> Result<(), Errno> {
        let path = self.visit(path);
        if let Some(&Err(error)) = self.overrides.get(&path) {
            return Err(error);
        }
        self.write_file(&path, "");
        self.process.output_file = Some(path);
        Ok(())
    }

    fn is_terminal(&mut self, _: Stream) -> bool {
        self.count_call();
        self.terminal
    }

    fn read_secret(&mut self, prompt: &str, buffer: &mut [u8]) -> Result<usize, Errno> {
        self.count_call();
        self.process.outcome.prompts.push(prompt.into());
        Ok(fill(
            buffer,
            self.typed.pop_front().unwrap_or_default().as_bytes(),
        ))
    }

    fn add_smi(&mut self, parent: &str, name: &str) -> Result<(), Errno> {
        self.count_call();
        let request = (parent.into(), name.into());
        self.process.outcome.smi_requests.push(request);
        self.request_smi(parent, name)
    }

    fn variable(&mut self, name: &CStr) -> Option<Vec<u8>> {
        self.variables
            .get(name.to_str().ok()?)
            .map(|value| value.clone().into())
    }
}
