// Timer 1 runs free at two counts a microsecond. Each compare match ends one servo's pulse and starts the next.
#include "Servo.h"

#include <Arduino.h>
#include <util/atomic.h>

namespace {

struct Channel {
  volatile uint8_t *port;
  // Zero while detached.
  uint8_t mask;
  uint16_t counts;
};

constexpr uint16_t FRAME_COUNTS = 2u * REFRESH_INTERVAL;
constexpr uint16_t SHORTEST_GAP = 100;

Channel channels[MAX_SERVOS];
uint8_t channelCount;

}  // namespace

ISR(TIMER1_COMPA_vect) {
  static Channel pulsing;
  static uint8_t next;
  static uint16_t used;
  // Chosen at the match before, so that both edges of a pulse come equally long after their matches.
  static Channel starting;
  if (pulsing.mask) *pulsing.port &= ~pulsing.mask;
  if (starting.mask) *starting.port |= starting.mask;
  pulsing = starting;
  if (pulsing.mask) {
    OCR1A += pulsing.counts;
    used += pulsing.counts;
  } else {
    OCR1A += used && used < FRAME_COUNTS - SHORTEST_GAP ? FRAME_COUNTS - used : SHORTEST_GAP;
    used = 0;
    next = 0;
  }
  starting.mask = 0;
  while (next < channelCount && !starting.mask) starting = channels[next++];
}

Servo::Servo() : channel_(channelCount < MAX_SERVOS ? channelCount++ : INVALID_SERVO) {
  writeMicroseconds(DEFAULT_PULSE_WIDTH);
}

uint8_t Servo::attach(int pin, int shortest, int longest) {
  if (channel_ == INVALID_SERVO) return INVALID_SERVO;
  shortest_ = shortest;
  longest_ = longest;
  pinMode(pin, OUTPUT);
  digitalWrite(pin, LOW);
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) {
    channels[channel_].port = portOutputRegister(digitalPinToPort(pin));
    channels[channel_].mask = digitalPinToBitMask(pin);
    if (!(TIMSK1 & _BV(OCIE1A))) {
      TCCR1A = 0;
      TCCR1B = _BV(CS11);
      OCR1A = TCNT1 + SHORTEST_GAP;
      TIFR1 = _BV(OCF1A);
      TIMSK1 |= _BV(OCIE1A);
    }
  }
  return channel_;
}

void Servo::detach() {
  if (attached()) channels[channel_].mask = 0;
}

bool Servo::attached() { return channel_ != INVALID_SERVO && channels[channel_].mask; }

void Servo::write(int value) {
  writeMicroseconds(value < MIN_PULSE_WIDTH ? map(constrain(value, 0, 180), 0, 180, shortest_, longest_) : value);
}

void Servo::writeMicroseconds(int width) {
  if (channel_ == INVALID_SERVO) return;
  uint16_t counts = 2 * constrain(width, shortest_, longest_);
  ATOMIC_BLOCK(ATOMIC_RESTORESTATE) { channels[channel_].counts = counts; }
}

int Servo::read() { return map(readMicroseconds() + 1, shortest_, longest_, 0, 180); }

int Servo::readMicroseconds() { return channel_ == INVALID_SERVO ? 0 : channels[channel_].counts / 2; }
