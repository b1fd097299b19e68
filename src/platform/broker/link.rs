//! One connection with one channel. The library cannot recover from a timeout, so after any error drop the link.

use std::time::Duration;

use amqprs::callbacks::{ChannelCallback, DefaultConnectionCallback};
use amqprs::channel::{
    BasicAckArguments, BasicConsumeArguments, BasicGetArguments, BasicQosArguments, Channel, ConsumerMessage,
    QueueBindArguments, QueueDeclareArguments, QueuePurgeArguments,
};
use amqprs::connection::{Connection, OpenConnectionArguments};
use amqprs::{Ack, BasicProperties, Cancel, CloseChannel, Nack, Return};
use anyhow::Result;
use futures_util::{FutureExt, TryFutureExt};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use super::{NOTICE_EXCHANGE, Queue};
use crate::platform::fault::outage;
use crate::platform::worker::within;

const DEADLINE: Duration = Duration::from_secs(4);

pub(super) fn call<'a, T: 'a>(
    request: impl Future<Output = Result<T, amqprs::error::Error>> + Send + 'a,
) -> impl Future<Output = Result<T>> {
    // Boxed, so that `within` is compiled once for each `T`.
    within(DEADLINE, "RabbitMQ", request.map_err(|error| outage(format!("RabbitMQ: {error}"))).boxed())
}

pub(super) enum Signal {
    Confirmed { tag: u64, and_earlier: bool },
    Refused(String),
}

pub struct Link {
    pub(super) channel: Channel,
    pub(super) signals: UnboundedReceiver<Signal>,
    /// A channel does not keep its connection open.
    connection: Connection,
}

pub struct Delivery {
    pub tag: u64,
    pub body: Vec<u8>,
}

impl Link {
    pub(super) async fn open(host: &OpenConnectionArguments) -> Result<Self> {
        let connection = call(Connection::open(host)).await?;
        call(connection.register_callback(DefaultConnectionCallback)).await?;
        let channel = call(connection.open_channel(None)).await?;
        let (forward, signals) = unbounded_channel();
        call(channel.register_callback(Forwarder(forward))).await?;
        Ok(Self { channel, signals, connection })
    }

    pub fn is_open(&self) -> bool {
        self.connection.is_open() && self.channel.is_open()
    }

    /// Messages that no consumer holds.
    pub async fn depth(&self, queue: Queue) -> Result<u32> {
        let arguments = QueueDeclareArguments::new(queue.name()).passive(true).finish();
        Ok(call(self.channel.queue_declare(arguments)).await?.map_or(0, |(_, messages, _)| messages))
    }

    pub async fn purge(&self, queue: Queue) -> Result<()> {
        call(self.channel.queue_purge(QueuePurgeArguments::new(queue.name()))).await.map(drop)
    }

    /// The message goes back to the queue unless it is acknowledged before the link is dropped.
    pub async fn take(&self, queue: Queue) -> Result<Option<Delivery>> {
        let message = call(self.channel.basic_get(BasicGetArguments::new(queue.name()))).await?;
        Ok(message.map(|(head, _, body)| Delivery { tag: head.delivery_tag(), body }))
    }

    /// Acknowledges this delivery and all before it.
    pub async fn acknowledge(&self, tag: u64) -> Result<()> {
        call(self.channel.basic_ack(BasicAckArguments::new(tag, true))).await
    }

    /// Waits until the broker has acted on everything sent.
    pub async fn close(self) -> Result<()> {
        call(self.channel.close()).await?;
        call(self.connection.close()).await
    }

    pub async fn subscribe(self, queue: Queue, prefetch: u16) -> Result<Subscription> {
        call(self.channel.basic_qos(BasicQosArguments::new(0, prefetch, false))).await?;
        self.consume(BasicConsumeArguments::new(queue.name(), "")).await
    }

    pub(super) async fn subscribe_to_notices(self) -> Result<Subscription> {
        let declared = call(self.channel.queue_declare(QueueDeclareArguments::exclusive_server_named())).await?;
        let (queue, ..) = declared.ok_or_else(|| outage("RabbitMQ named no queue"))?;
        call(self.channel.queue_bind(QueueBindArguments::new(&queue, NOTICE_EXCHANGE, ""))).await?;
        self.consume(BasicConsumeArguments::new(&queue, "").auto_ack(true).finish()).await
    }

    async fn consume(self, arguments: BasicConsumeArguments) -> Result<Subscription> {
        let (_, messages) = call(self.channel.basic_consume_rx(arguments)).await?;
        Ok(Subscription { link: self, messages })
    }
}

pub struct Subscription {
    pub link: Link,
    messages: UnboundedReceiver<ConsumerMessage>,
}

impl Subscription {
    /// Waits for a delivery. An error means that the subscription is over.
    pub async fn next(&mut self) -> Result<Delivery> {
        // The library does not report every lost connection, so it is polled too.
        while self.link.is_open() {
            match tokio::time::timeout(Duration::from_millis(500), self.messages.recv()).await {
                Ok(Some(message)) => return Ok(delivery(message)),
                Ok(None) => break,
                Err(_) => {}
            }
        }
        Err(outage("RabbitMQ ended the subscription"))
    }

    pub fn next_if_here(&mut self) -> Option<Delivery> {
        self.messages.try_recv().ok().map(delivery)
    }
}

fn delivery(message: ConsumerMessage) -> Delivery {
    Delivery { tag: message.deliver.map_or(0, |head| head.delivery_tag()), body: message.content.unwrap_or_default() }
}

/// Callbacks run inside the library's dispatcher and must not wait, so they only pass the news on.
struct Forwarder(UnboundedSender<Signal>);

impl Forwarder {
    fn refused(&self, why: impl ToString) {
        drop(self.0.send(Signal::Refused(why.to_string())));
    }
}

#[async_trait::async_trait]
impl ChannelCallback for Forwarder {
    async fn close(&mut self, _: &Channel, close: CloseChannel) -> Result<(), amqprs::error::Error> {
        self.refused(close);
        Ok(())
    }

    async fn cancel(&mut self, _: &Channel, _: Cancel) -> Result<(), amqprs::error::Error> {
        Ok(())
    }

    async fn flow(&mut self, _: &Channel, active: bool) -> Result<bool, amqprs::error::Error> {
        Ok(active)
    }

    async fn publish_ack(&mut self, _: &Channel, ack: Ack) {
        drop(self.0.send(Signal::Confirmed { tag: ack.delivery_tag(), and_earlier: ack.mutiple() }));
    }

    async fn publish_nack(&mut self, _: &Channel, _: Nack) {
        self.refused("a message was not accepted");
    }

    async fn publish_return(&mut self, _: &Channel, why: Return, _: BasicProperties, _: Vec<u8>) {
        self.refused(why);
    }
}
