using System;
using static Trodden.Native;

namespace Trodden
{
    /// <summary>
    /// A terrain or a mesh, with every track that was ever made in it. Any thread may use it: queries run side by
    /// side, and changes wait their turn.
    /// </summary>
    public sealed partial class Ground : IDisposable
    {
        internal readonly Handle handle;

        internal Ground(IntPtr ground) => handle = new Handle(ground, trodden_ground_free);

        /// <summary>Builds a terrain that is centred on the origin. Its maps are laid out as Unity's TerrainData has them.</summary>
        /// <param name="settings">Its size.</param>
        /// <param name="layers">What it is made of.</param>
        /// <param name="heights">By [z, x]. Without them it is level.</param>
        /// <param name="heightScale">The metres of a height of 1.</param>
        /// <param name="paint">Weights from 0 to 1, by [z, x, layer]. Without them the first layer is everywhere.</param>
        public Ground(TerrainSettings settings, Layer[] layers, float[,] heights = null, float heightScale = 1,
            float[,,] paint = null)
        {
            settings.rows = heights?.GetLength(0) ?? 0;
            settings.columns = heights?.GetLength(1) ?? 0;
            settings.paintRows = paint?.GetLength(0) ?? 0;
            settings.paintColumns = paint?.GetLength(1) ?? 0;
            float[] metres = Mirrored(heights), weights = Mirrored(paint);
            for (int i = 0; i < metres.Length; i++) metres[i] *= heightScale;
            trodden_ground_new(ref settings, layers, Count(layers), metres, Count(metres), weights, Count(weights),
                out IntPtr ground).Check();
            handle = new Handle(ground, trodden_ground_free);
        }

        /// <summary>A map's rows from the last to the first, since the library's z runs the other way.</summary>
        static float[] Mirrored(Array map)
        {
            var floats = new float[map?.Length ?? 0];
            if (floats.Length == 0) return floats;
            int rows = map.GetLength(0), bytes = floats.Length / rows * sizeof(float);
            for (int row = 0; row < rows; row++)
                Buffer.BlockCopy(map, checked(row * bytes), floats, checked((rows - 1 - row) * bytes), bytes);
            return floats;
        }

        /// <summary>Frees it.</summary>
        public void Dispose() => handle.Dispose();

        /// <summary>What it is, and how far it has got.</summary>
        public Info Info
        {
            get
            {
                var info = new Info { structSize = Size<Info>.Bytes };
                trodden_ground_info(handle, ref info).Check();
                return info;
            }
        }

        /// <summary>The weather of the last tick. A new one starts with the next.</summary>
        public Weather Weather
        {
            get
            {
                var weather = new Weather { structSize = Size<Weather>.Bytes };
                trodden_ground_weather(handle, ref weather).Check();
                return weather;
            }
            set
            {
                value.structSize = Size<Weather>.Bytes;
                trodden_ground_set_weather(handle, ref value).Check();
            }
        }

        /// <summary>Moves it by a vector, with its tracks. Saves, ticks and hashes do not depend on where it is.</summary>
        public void Move(Vec3 by) => trodden_ground_move(handle, ref by).Check();

        /// <summary>Queues a contact for the next tick, unless it is beside the ground. Press it again for as long as it stays.</summary>
        public void Press(Contact contact) => trodden_ground_press(handle, ref contact, (UIntPtr)1).Check();

        /// <summary>Queues the first so many contacts. If one is invalid, none is queued.</summary>
        public void Press(Contact[] contacts, int count)
        {
            if (count < 0 || count > (int)Count(contacts)) throw new ArgumentOutOfRangeException(nameof(count));
            trodden_ground_press(handle, contacts, (UIntPtr)count).Check();
        }

        /// <summary>
        /// Queues a whole footstep: the print, the scuffs of heel and toe, and in deep soil the trench that the leg has
        /// cut since this foot's last print.
        /// </summary>
        public void Step(Contact foot, Vec3? last = null)
        {
            Vec3 at = last.GetValueOrDefault();
            if (last.HasValue) trodden_ground_step(handle, ref foot, ref at).Check();
            else trodden_ground_step(handle, ref foot, IntPtr.Zero).Check();
        }

        /// <summary>Queues the removal of all tracks.</summary>
        public void Reset() => trodden_ground_reset(handle).Check();

        /// <summary>Runs what is queued. Call it TickRate times a second.</summary>
        public void Tick() => trodden_ground_tick(handle, IntPtr.Zero).Check();

        /// <summary>The same on a server: it gives what each client must <see cref="Apply"/>.</summary>
        public void Tick(out byte[] tick)
        {
            trodden_ground_tick(handle, out IntPtr bytes).Check();
            tick = Take(bytes);
        }

        /// <summary>On a client: runs a tick of the server's, which must be the next.</summary>
        public void Apply(byte[] tick) => trodden_ground_apply(handle, tick, Count(tick)).Check();

        /// <summary>
        /// On a client, TickRate times a second: takes what is queued, to send to the server. It is drawn at once, and
        /// queries wait for the server's tick.
        /// </summary>
        public byte[] TakeInput()
        {
            trodden_ground_take_input(handle, out IntPtr bytes).Check();
            return Take(bytes);
        }

        /// <summary>On a server: queues a client's contacts, and not its resets or its weather.</summary>
        public void QueueInput(byte[] input) => trodden_ground_queue_input(handle, input, Count(input)).Check();

        /// <summary>Its tracks, its weather and its clock.</summary>
        public byte[] Save()
        {
            trodden_ground_save(handle, out IntPtr bytes).Check();
            return Take(bytes);
        }

        /// <summary>Goes on exactly where a save of the same ground stopped. After an error nothing has changed.</summary>
        public void Load(byte[] save) => trodden_ground_load(handle, save, Count(save)).Check();

        /// <summary>The same for a level that has changed since. Only the size of a cell must be the same.</summary>
        public void LoadAnyway(byte[] save) => trodden_ground_load_anyway(handle, save, Count(save)).Check();

        /// <summary>A hash of all its tracks, which is the same for peers that agree. This reads every tile.</summary>
        public ulong Hash()
        {
            trodden_ground_hash(handle, out ulong hash).Check();
            return hash;
        }

        /// <summary>A hash of its shape and its soils, without tracks. Peers need the same.</summary>
        public ulong Fingerprint()
        {
            trodden_ground_fingerprint(handle, out ulong fingerprint).Check();
            return fingerprint;
        }

        /// <summary>The surface that a point lies over or under. False beside the ground.</summary>
        public bool Probe(Vec3 point, out Probe probe)
        {
            probe = new Probe { structSize = Size<Probe>.Bytes };
            trodden_ground_probe(handle, ref point, ref probe).Check();
            return probe.isFound != 0;
        }

        /// <summary>Where a ray first enters the ground. False if it does not.</summary>
        public bool Raycast(Vec3 origin, Vec3 direction, out Probe hit, double maxDistance = double.PositiveInfinity)
        {
            hit = new Probe { structSize = Size<Probe>.Bytes };
            trodden_ground_raycast(handle, ref origin, ref direction, maxDistance, ref hit).Check();
            return hit.isFound != 0;
        }

        /// <summary>How it bears a character whose soles are at a point, and who goes along a way. False beside the ground.</summary>
        public bool Foothold(Vec3 soles, Vec3 way, float kilograms, out Foothold foothold)
        {
            foothold = new Foothold { structSize = Size<Foothold>.Bytes };
            trodden_ground_foothold(handle, ref soles, ref way, kilograms, ref foothold).Check();
            return foothold.isFound != 0;
        }

        /// <summary>
        /// The heights of a terrain's surface in metres, with soil and tracks, by [z, x]. They go from one corner to
        /// the other, in 2 to 4,097 columns and rows.
        /// </summary>
        public float[,] Heights(Vec3 first, Vec3 last, int columns, int rows)
        {
            var heights = new float[rows, columns];
            var floats = new float[heights.Length];
            trodden_ground_heights(handle, ref first, ref last, (uint)columns, (uint)rows, floats, Count(floats)).Check();
            Buffer.BlockCopy(floats, 0, heights, 0, floats.Length * sizeof(float));
            return heights;
        }
    }
}
