package datetime

const millisPerDay = 86_400_000

// date finds the date of a day since 1970 without branches, by the method of Neri and Schneider ("Euclidean affine
// functions and their application to calendar algorithms"). Its years start in March, so that leap days come last.
// Unlike time.Time.Date, it is the same few multiplications that the vector code makes.
func date(days uint64) (year, month, day uint64) {
	const daysBefore1970, daysIn400Years = 719_468, 146_097
	quarters := 4*(days+daysBefore1970) + 3
	years := 2_939_745 * (quarters%daysIn400Years | 3) // Within the century, with 32 bits of fraction.
	dayOfYear := uint32(years) / (4 * 2_939_745)
	months := 2141*dayOfYear + 197_913 // With 16 bits of fraction.
	nextYear := uint64(305-dayOfYear) >> 31
	return quarters/daysIn400Years*100 + years>>32 + nextYear, uint64(months>>16) - 12*nextYear,
		uint64(uint16(months)/2141 + 1)
}

// clock splits a time of day. Each product and shift is an exact division within a day.
func clock(millis uint64) (hour, minute, second, milli uint64) {
	seconds := millis * 274_877_907 >> 38
	minutes := seconds * 139_811 >> 23
	hour = seconds * 37_283 >> 27
	return hour, minutes - 60*hour, seconds - 60*minutes, millis - 1000*seconds
}
