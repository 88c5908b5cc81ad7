using System;
using System.Runtime.InteropServices;

namespace Trodden
{
    /// <summary>
    /// What falls on the ground, blows over it and dries it. Start from <see cref="Calm"/>. Rates are 0 to 10 metres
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

        /// <summary>No weather, with the sun at 180 degrees.</summary>
        public static Weather Calm
        {
            get
            {
                Native.trodden_weather_init(out Weather calm, (UIntPtr)Size<Weather>.Bytes).Check();
                return calm;
            }
        }
    }
}
