// HashiCorp's stream multiplexer, which carries the plugin calls of Terraform 0.11. It does no I/O of its own.
import { BufferList } from 'bl';

const DATA = 0;
const WINDOW_UPDATE = 1;
const PING = 2;
const GO_AWAY = 3;
const SYN = 1;
const ACK = 2;
const FIN = 4;
const RST = 8;
const HEADER_BYTES = 12;
/** What each side may send on a stream before it is given more credit. We never grant more than this. */
const WINDOW = 256 * 1024;
const MAX_STREAMS = 10_000;

export class YamuxError extends Error {
  override readonly name = 'YamuxError';

  constructor(problem: string) {
    super(`Bad yamux data: ${problem}.`);
  }
}

/** Sends on a stream. What the peer has no room for yet is queued, and dropped if the peer closes the stream. */
export type StreamWriter = (data: Buffer) => void;
export type StreamReader = (data: Buffer) => void;

interface Stream {
  readonly queue: BufferList;
  read: StreamReader;
  credit: number;
  /** Bytes received since we last gave credit. */
  owed: number;
}

export class YamuxSession {
  private readonly input = new BufferList();
  private readonly streams = new Map<number, Stream>();
  private readonly send: (frame: Buffer) => void;
  private readonly accept: ((write: StreamWriter) => StreamReader) | undefined;
  private nextId: number;

  /** With `accept`, which is called for each stream that the peer opens, this is the server's side. */
  constructor(send: (frame: Buffer) => void, accept?: (write: StreamWriter) => StreamReader) {
    this.send = send;
    this.accept = accept;
    this.nextId = accept ? 2 : 1;
  }

  open(read: StreamReader): StreamWriter {
    const id = this.nextId;
    this.nextId += 2;
    return this.addStream(id, SYN, () => read);
  }

  /** Takes bytes from the connection, cut anywhere. After it has thrown, the session is lost. */
  receive(chunk: Buffer): void {
    this.input.append(chunk);
    while (this.input.length >= HEADER_BYTES) {
      const header = this.input.slice(0, HEADER_BYTES);
      const type = header.readUInt8(1);
      const length = header.readUInt32BE(8);
      if (header[0] !== 0) throw new YamuxError(`version ${header[0]} is not known`);
      if (type > GO_AWAY) throw new YamuxError(`frame type ${type} is not known`);
      const size = type === DATA ? length : 0;
      if (size > WINDOW) throw new YamuxError(`a frame of ${size} bytes is larger than the window`);
      if (this.input.length < HEADER_BYTES + size) return;
      const payload = this.input.slice(HEADER_BYTES, HEADER_BYTES + size);
      this.input.consume(HEADER_BYTES + size);
      const flags = header.readUInt16BE(2);
      if (type === PING) {
        if (flags & SYN) this.sendFrame(PING, ACK, 0, length);
      } else if (type === GO_AWAY) {
        if (length !== 0) throw new YamuxError(`the peer gave up with code ${length}`);
      } else this.handleFrame(header.readUInt32BE(4), flags, type === WINDOW_UPDATE ? length : 0, payload);
    }
  }

  private handleFrame(id: number, flags: number, credit: number, payload: Buffer): void {
    if (flags & SYN) {
      if (this.streams.has(id)) throw new YamuxError(`stream ${id} is opened twice`);
      if (this.streams.size >= MAX_STREAMS) throw new YamuxError(`more than ${MAX_STREAMS} streams are open`);
      if (this.accept) this.addStream(id, ACK, this.accept);
      else this.sendFrame(WINDOW_UPDATE, RST, id, 0);
    }
    const stream = this.streams.get(id);
    // Frames can still be on their way when a stream closes.
    if (!stream) return;
    stream.credit += credit;
    stream.owed += payload.length;
    if (stream.owed >= WINDOW / 2) {
      const { owed } = stream;
      stream.owed = 0;
      this.sendFrame(WINDOW_UPDATE, 0, id, owed);
    }
    if (payload.length > 0) stream.read(payload);
    this.flush(id);
    if (flags & (FIN | RST)) {
      this.streams.delete(id);
      if (!(flags & RST)) this.sendFrame(WINDOW_UPDATE, FIN, id, 0);
    }
  }

  private addStream(id: number, flag: number, connect: (write: StreamWriter) => StreamReader): StreamWriter {
    const stream: Stream = { queue: new BufferList(), read: () => {}, credit: WINDOW, owed: 0 };
    const write: StreamWriter = (data) => {
      if (this.streams.get(id) !== stream) return;
      stream.queue.append(data);
      this.flush(id);
    };
    this.streams.set(id, stream);
    this.sendFrame(WINDOW_UPDATE, flag, id, 0);
    stream.read = connect(write);
    return write;
  }

  private flush(id: number): void {
    const stream = this.streams.get(id);
    while (stream && stream.credit > 0 && stream.queue.length > 0) {
      const payload = stream.queue.slice(0, Math.min(stream.credit, WINDOW));
      stream.queue.consume(payload.length);
      stream.credit -= payload.length;
      this.sendFrame(DATA, 0, id, payload.length, payload);
    }
  }

  private sendFrame(type: number, flags: number, id: number, length: number, payload?: Buffer): void {
    const frame = Buffer.alloc(HEADER_BYTES + (payload?.length ?? 0));
    frame.writeUInt8(type, 1);
    frame.writeUInt16BE(flags, 2);
    frame.writeUInt32BE(id, 4);
    frame.writeUInt32BE(length, 8);
    payload?.copy(frame, HEADER_BYTES);
    this.send(frame);
  }
}
