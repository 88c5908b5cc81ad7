using System;
using System.Runtime.InteropServices;

namespace Trodden
{
    /// <summary>
    /// What falls on the ground, blows over it and dries it. Start from <see cref="Calm"/>, or name a rate. Rates are 0 to 10 metres
    /// a second, and headings are degrees of a turn about y.
    /// </summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Weather
    {
        internal uint structSize;
        /// <summary>How fast tracks refill, while the snow gets no deeper.</summary>
        public float Snowfall;
        /// <summary>The wind's speed: 0 to 100.</summary>
        public float Wind;
        /// <summary>Where it blows to.</summary>
        public float WindHeading;
        /// <summary>How fast snow deepens.</summary>
        public float Accumulation;
        /// <summary>How fast snow thins.</summary>
        public float Thaw;
        /// <summary>Where the sun that thaws it stands.</summary>
        public float SunHeading;
        /// <summary>How fast water rises in hollows.</summary>
        public float Rain;
        /// <summary>How fast it falls.</summary>
        public float Drying;

        /// <summary>These rates, with the sun at 180 degrees.</summary>
        public Weather(float snowfall = 0, float wind = 0, float accumulation = 0, float thaw = 0, float rain = 0, float drying = 0)
        {
            Native.trodden_weather_init(out this, (UIntPtr)Size<Weather>.Bytes).Check();
            Snowfall = snowfall;
            Wind = wind;
            Accumulation = accumulation;
            Thaw = thaw;
            Rain = rain;
            Drying = drying;
        }

        /// <summary>No weather.</summary>
        public static Weather Calm => new Weather(snowfall: 0);
    }
}
