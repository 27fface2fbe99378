//! A protocol that uses every form of the DSL, for the tests and the fuzzer.

use moltzap_protocol::dsl::*;

declare! {
    // Open objects, and flattening.
    entity! { name = Hover, fields = { contents: String, range: Option<(u8, u8)>, .. } }
    entity! { name = Tool, fields = { name: String, title: Option<String>, ..extra: JsonObject } }
    entity! { name = Scores, fields = { best: u8, ..others: BTreeMap<Text<3, 5>, u8> } }
    entity! { name = Position, fields = { line: u32, column: u32 } }
    entity! { name = HoverAt, fields = { ..at: Position, token: Option<u8> } }
    entity! { name = OpenAt, fields = { ..at: HoverAt, ..hover: Hover, .. } }
    entity! { name = NamedTool, fields = { ..tool: Tool, id: u8 } }
    union! { name = Fee, variants = { Tipped { price: u8, tip: u8 }, Plain { price: u8 }, Free } }
    entity! { name = Transaction, fields = { hash: String, ..fee: Fee, blob: ! } }
    entity! { name = KeptTransaction, fields = { hash: String, ..fee: Fee, ..extra: JsonObject } }

    // Enums, and tagged unions.
    string_enum! { name = Kind, values = ["quickfix", "other", ..] }
    int_enum! { name = Severity, values = [Unset = -1, Error = 1, Warning = 2] }
    int_enum! { name = Tag, values = [Old = 1, ..] }
    entity! { name = Image, fields = { r#type: "image", data: Base64, .. } }
    tagged! { name = Content, tag = "type", variants = { Text { text: String }, Image(Image), At(Position), Rule, .. } }
    tagged! {
        #[wire(rename_all = "snake_case")]
        name = Elicit, tag = "mode", variants = { WebForm { form_id: u8, .. }, ..Custom { message: String, ..extra: JsonObject } }
    }
    entity! { name = Update, fields = { session: u8, ..content: Content } }

    // Unions of any types.
    brand! { name = Hash, base = String, pattern = "^0x[0-9a-f]{2}$" }
    string_enum! { name = BlockTag, values = ["latest", "pending"] }
    union! { name = Block, variants = { Number(u64), Tag(BlockTag), Hash(Hash) } }
    union! { name = Results, variants = { Hashes(Vec<Hash>), Logs(Vec<Hover>) } }
    union! { name = OneOrMany<T>, variants = { One(T), Many(Vec<T>), Nothing(()) } }
    union! { name = Nest, variants = { Counted { inner: Option<Box<Nest>>, mark: u8 }, Named { inner: Option<Box<Nest>>, mark: String } } }
    union! { name = Link, variants = { Next { next: Box<Chain> }, Also { next: Box<Chain>, also: Option<u8> }, End } }
    entity! { name = Chain, fields = { ..link: Link, note: Option<u8> } }

    // Numbers, containers, literals and defaults.
    brand! { name = Gas, base = u64, min = 1, exclusive_max = 18446744073709551615 }
    brand! { name = Price, base = Float, exclusive_min = 0, max = 100, multiple_of = 0.1 }
    brand! { name = Even, base = Int<-9, 99>, multiple_of = 2 }
    entity! { name = Sundry, fields = {
        pair: Option<(u8, String)>, nothing: Option<()>, bytes: Option<Base64>, unique: Option<UniqueList<u8, 0, 3>>,
        few: Option<BoundedMap<String, u8, 1, 2>>, by_hash: Option<BTreeMap<Hash, Even>>, signed: Option<i64>,
        foreign: Option<Serde<std::num::Wrapping<u8>, u8>>, #[wire(rename = "a \"b\"/é")] odd: Option<Gas>,
    } }
    entity! {
        #[wire(rename_all = "SCREAMING_SNAKE_CASE")]
        name = Settings, fields = {
            version: 2, is_on: true, gap: null, #[wire(default = 20)] page_size: u8, #[wire(default = [])] tags: Vec<Kind>,
        }
    }

    // Methods.
    rpc! { method = "balance_get", params = [address: Hash, block: Option<Block>, full: Option<bool>], result = Gas }
    rpc! { method = "subtract", params = [minuend: i32, subtrahend: i32], either_way, result = i64 }
    rpc! { method = "sum", params = Vec<Even>, result = OneOrMany<Severity> }
    rpc! { method = "shutdown", params = (), result = () }
    rpc! { method = "say \"é\"", name = Say, params = { text: String, loud: Option<bool> }, either_way, result = Results }
    rpc! { method = "objects", params = { scores: Option<Scores>, at: Option<OpenAt>, tool: Option<NamedTool> }, result = (Transaction, KeptTransaction) }
    rpc! { method = "unions", params = Update, result = { elicit: Elicit, nest: Option<Nest>, chain: Option<Chain>, tag: Tag } }
    rpc! { method = "configure", params = Sundry, result = Settings }

    // Both directions, and errors.
    error! { name = RevertedError, code = 3, message = "Reverted", required_data = Hash }
    error! { name = NoFundsError, code = -32000, message = "No funds", data = { missing: u64 } }
    error! { name = NonceError, code = -32000, message = "Nonce too low", shared_code }
    rpc! { method = "ping", caller = [client, server], params = { .. }, result = { .. }, errors = [RevertedError, NoFundsError, NonceError] }
    rpc! { method = "message", params = { text: String }, result = Nullable<u8> }
    notification! { method = "message", name = Whisper, caller = [client, server], params = { volume: u8 } }
    notification! { method = "initialized", caller = client, params = () }
    notification! { method = "progress", params = [percent: u8] }
}

protocol! { name = "Every form", version = "2025-11-25" }
