// The interface of Arduino's Servo library, for the Uno. It takes timer 1, so pins 9 and 10 lose their PWM.
#pragma once

#include <stdint.h>

#define MIN_PULSE_WIDTH 544
#define MAX_PULSE_WIDTH 2400
#define DEFAULT_PULSE_WIDTH 1500
#define REFRESH_INTERVAL 20000
#define MAX_SERVOS 12
#define INVALID_SERVO 255

class Servo {
 public:
  Servo();
  // Gives the servo's channel, or INVALID_SERVO. The widths are those of 0 and 180 degrees, in microseconds.
  uint8_t attach(int pin, int shortest = MIN_PULSE_WIDTH, int longest = MAX_PULSE_WIDTH);
  void detach();
  bool attached();
  // Degrees; a value of MIN_PULSE_WIDTH or more is in microseconds.
  void write(int value);
  void writeMicroseconds(int width);
  int read();
  int readMicroseconds();

 private:
  uint8_t channel_;
  int shortest_ = MIN_PULSE_WIDTH, longest_ = MAX_PULSE_WIDTH;
};
