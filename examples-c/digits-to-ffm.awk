# Writes the digits in libffm format: a field per pixel, whose count is the value of its one feature.
# The label says whether the digit is 5 or more.
BEGIN { FS = "," }
{
    line = ($65 >= 5) ? "1" : "0"
    for (pixel = 0; pixel < 64; pixel++)
        if ($(pixel + 1) > 0)
            line = line " " pixel ":" pixel ":" $(pixel + 1)
    print line
}
