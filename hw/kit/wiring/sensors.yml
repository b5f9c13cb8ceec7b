metadata:
  title: The I2C parts, all at 3.3 V

connectors:
  Pi:
    type: 40-pin header
    pins: [1, 3, 5, 6, 9, 17, 25, 14]
    pinlabels: [3V3, GPIO2, GPIO3, GND, GND, 3V3, GND, GND]
    show_pincount: false
    notes: Each part has its own ground wire
  NAU7802:
    type: Scale, address 0x2A
    pins: [VIN, SDA, SCL, GND, E+, E-, A+, A-]
    show_pincount: false
  Cell:
    type: 2 kg bar
    pins: [E+, E-, A+, A-]
    show_pincount: false
  MPU6050:
    type: IMU, address 0x68
    pins: [VCC, SDA, SCL, GND]
    show_pincount: false
    notes: Under the plate. AD0 open or to ground
  Plug:
    type: JST-SM pair
    pins: [VCC, SDA, SCL, GND]
    show_pincount: false
    notes: Optional, with the second IMU
  Second MPU6050:
    type: IMU, address 0x69
    pins: [VCC, SDA, SCL, GND, AD0]
    show_pincount: false
    notes: On Tipsy Tower. Bridge AD0 to VCC on the board
  HT16K33:
    type: Display, address 0x70
    pins: [VCC, SDA, SCL, GND]
    show_pincount: false

cables:
  To scale: {colors: [RD, BU, YE, BK], length: 0.3}
  To IMU: {colors: [RD, BU, YE, BK], length: 0.45, gauge: 30 AWG, notes: 'Silicone, and slack'}
  To plug: {colors: [RD, BU, YE, BK], length: 0.25}
  To tower: {colors: [RD, BU, YE, BK], length: 0.25, gauge: 30 AWG, notes: 'Silicone, and slack'}
  To display: {colors: [RD, BU, YE, BK], length: 0.15}
  Cell lead: {colors: [RD, BK, GN, WH], notes: Comes with the cell}

connections:
  - [Pi: [1, 3, 5, 6], To scale: [1-4], NAU7802: [VIN, SDA, SCL, GND]]
  - [NAU7802: [E+, E-, A+, A-], Cell lead: [1-4], Cell: [E+, E-, A+, A-]]
  - [Pi: [1, 3, 5, 9], To IMU: [1-4], MPU6050: [VCC, SDA, SCL, GND]]
  - - Pi: [17, 3, 5, 25]
    - To plug: [1-4]
    - Plug: [VCC, SDA, SCL, GND]
    - To tower: [1-4]
    - Second MPU6050: [VCC, SDA, SCL, GND]
  - [Pi: [17, 3, 5, 14], To display: [1-4], HT16K33: [VCC, SDA, SCL, GND]]
