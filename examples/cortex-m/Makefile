# make MODEL=classifier.json DATA=rows.csv [PRECISION=int8] [BOARD=microbit]
HEADERS = model.h readings.h
include board.mk
include ../model.mk
