// Checks the model, then classifies some readings, on an Uno or any other Arduino.
// `make model.h readings.h MODEL=... DATA=...` writes the two headers.
#include "model.h"
#include "readings.h"

static const char *const names[] = MODEL_OUTPUT_NAMES;
static int row;

void setup()
{
    Serial.begin(115200);
    if (model_self_test() != 0) {
        Serial.println("self-test failed");
        row = READINGS;
    }
}

void loop()
{
    if (row == READINGS)
        return;
    float in[MODEL_INPUTS], probabilities[MODEL_OUTPUTS];
    memcpy_P(in, readings[row++], sizeof in); // read the sensors here

    int best = model_predict(in, probabilities);
    Serial.print(names[best]);
    Serial.print(" ");
    Serial.println(probabilities[best], 3);
}
